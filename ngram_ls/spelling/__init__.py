"""Dictionaries, the error model and the generation of spelling candidates."""
