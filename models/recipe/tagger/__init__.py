"""The recipe of the two grammar taggers."""
