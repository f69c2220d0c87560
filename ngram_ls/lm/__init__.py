"""N-gram language models over integer ids, independent of document formats and editors."""
