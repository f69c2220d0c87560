"""Evaluation of models on held-out text, and the HTML report."""
