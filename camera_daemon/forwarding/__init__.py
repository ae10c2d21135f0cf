"""Carries the streams of many sensors to brokers and to Prometheus, in one asyncio loop."""
