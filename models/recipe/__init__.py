"""The recipe for the English base model and its lexicon. Run it with `python -m models.recipe`."""
