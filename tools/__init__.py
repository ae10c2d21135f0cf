"""Measures the product and prepares training data. Run from the root: python -m tools.NAME."""
