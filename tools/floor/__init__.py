"""How right the metres are."""
