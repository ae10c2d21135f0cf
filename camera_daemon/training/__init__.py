"""Trainers for the detectors. They need the extras `train-cascade` or `train`."""
