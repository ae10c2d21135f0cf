"""The experiments of both theses."""
