"""Proofreading. Settings import `findings`, so this module imports no checker."""
