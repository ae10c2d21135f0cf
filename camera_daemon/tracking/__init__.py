"""Turns detections into tracks. It sees numbers, never pixels."""
