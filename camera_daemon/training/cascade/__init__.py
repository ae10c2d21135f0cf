"""The trainer of the HOG cascade."""
