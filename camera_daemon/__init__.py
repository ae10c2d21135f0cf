"""A people-tracking sensor: video in, anonymous trajectories out."""
