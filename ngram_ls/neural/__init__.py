"""The optional neural language model: installation, inference and its worker process. See docs/neural.md.

This module imports nothing, since the packages of the `neural` extra may be missing.
"""
