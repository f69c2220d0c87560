"""The language server. This module imports nothing, so that the workers start without pygls."""
