"""What a sensor sends, and what a forwarder carries."""
