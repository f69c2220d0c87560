"""Fits models/neural.json. See docs/neural.md."""
