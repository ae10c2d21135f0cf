"""The trainer of the int8 network."""
