"""The grammar model: a bidirectional cloze model in a noisy channel. It gives the odds of each edit to a sentence."""
