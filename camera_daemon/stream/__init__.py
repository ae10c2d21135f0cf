"""The ZeroMQ side of the daemon."""
