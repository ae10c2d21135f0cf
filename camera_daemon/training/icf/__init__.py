"""Trains Dulai's channel-features detector."""
