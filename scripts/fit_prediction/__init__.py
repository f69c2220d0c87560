"""Fitting of models/mixture.json and models/prediction.json."""
