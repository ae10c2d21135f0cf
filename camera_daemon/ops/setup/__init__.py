"""The set-up page, and the server behind it."""
