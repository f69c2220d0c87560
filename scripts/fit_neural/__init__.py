"""Fits models/neural.json. See docs/development/neural.md."""
