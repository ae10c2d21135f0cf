"""What the camera learns of its place."""
