"""Builds the platform-specific VS Code extensions, which contain Python, the libraries and the models."""
