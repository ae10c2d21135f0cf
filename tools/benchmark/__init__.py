"""Accuracy and CPU, beside the peers."""
