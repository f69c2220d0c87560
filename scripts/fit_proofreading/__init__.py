"""Fits models/proofreading.json and models/error_model.json."""
