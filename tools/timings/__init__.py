"""Every interface's time, and its growth."""
