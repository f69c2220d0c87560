"""Revision tools: phrase search, repetition and unlikely phrases. See docs/development/revision.md."""
