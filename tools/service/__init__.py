"""The daemon under load, and over time."""
