"""The recipe of the grammar model. See docs/grammar.md."""
