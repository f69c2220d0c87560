"""Conversion of source text to tokens with source offsets."""
