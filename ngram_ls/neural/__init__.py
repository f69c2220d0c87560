"""The optional neural models: installation, inference and the worker process. See docs/development/neural.md.

This module imports nothing, since the packages of the `neural` extra may be missing.
"""
