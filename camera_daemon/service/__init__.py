"""The running daemon: clocks, signals and health."""
