"""The recipe of the grammar model. See docs/development/grammar.md."""
