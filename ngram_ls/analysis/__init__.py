"""Perplexity and surprisal, and their explanations for writers."""
