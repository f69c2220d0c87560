"""The codes that a mask contains.

A format converts source text to a mask: a string of the same length in which prose appears as it is rendered and every
other character is one of these codes. An offset in the mask is therefore an offset in the source. A mask has no other
control characters or whitespace.
"""

SPACE = " "
"""Separates words. A line end inside a paragraph is a space."""

BREAK = "\n"
"""No n-gram crosses it: the boundary of a paragraph, heading, list item or cell, and a whole code block."""

COMMENT = "\t"
"""A comment. It separates words as SPACE does. Directives such as `ngram-ls: off` apply only in comments."""

SOURCE_CODE = "\v"
"""The code of a source file, outside its strings and comments. It is whitespace, with a BREAK before any prose."""

HIDDEN_MARKUP = "\x01"
"""Markup that is not rendered and does not split a word: the asterisks of `**Lig**hthouse`."""

CONTINUATION = "\x02"
"""The remaining source of the preceding character: `&eacute;` is "é" and seven of these."""

PLACEHOLDER = "\x03"
"""One token of a sentence that is not prose: inline code, maths, a citation."""

INVISIBLE_CODES = str.maketrans("", "", HIDDEN_MARKUP + CONTINUATION)
"""For `str.translate`: removes the codes that stand for nothing rendered."""
