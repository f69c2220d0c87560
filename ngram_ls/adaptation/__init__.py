"""The base model and the workspace corpus, their interpolation, and held-out passages."""
