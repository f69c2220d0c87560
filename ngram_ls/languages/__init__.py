"""Language-specific rules and word lists, one package for each language."""
