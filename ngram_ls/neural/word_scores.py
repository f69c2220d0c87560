"""The model's scores for the word after one context, as words and phrases rather than tokens."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ngram_ls.neural.messages import Scores, TokenPath, TreeNode
from ngram_ls.neural.tokenizer import Tokenizer, select_likeliest

_UNLISTED_TOKEN_PENALTY = 1.5
"""In nats below the least likely token that a node lists."""
_PHRASE_STEP = re.compile(r"( |, |-)([^\W\d_]+(?:'[^\W\d_]+)?)")


class FormScore(NamedTuple):
    scored_path: TokenPath
    """The leading tokens of the surface form that have a score."""
    first_log_probability: float
    """Of the first token."""
    log_probability: float
    """Of `scored_path`, and of the end of the word after it if `is_end_scored`."""
    token_count: int
    is_end_scored: bool


class PhraseStep(NamedTuple):
    joiner: str
    surface_form: str
    probability: float
    """That `joiner` and the whole word follow, if the steps before are right."""
    is_end_scored: bool
    """If not, `probability` includes that of the longer words that start with the same tokens."""


@dataclass(frozen=True, eq=False)
class WordScores:
    """In each method, `separator` is the space before the word, or "" if there is none."""

    tokenizer: Tokenizer
    log_probabilities: NDArray[np.float32]
    nodes: dict[TokenPath, TreeNode]

    @classmethod
    def from_bytes(cls, tokenizer: Tokenizer, log_probabilities: bytes, nodes: dict[TokenPath, TreeNode]) -> Self:
        return cls(tokenizer, np.frombuffer(log_probabilities, np.float16).astype(np.float32), nodes)

    @classmethod
    def from_message(cls, tokenizer: Tokenizer, scores: Scores, earlier: "WordScores | None") -> "WordScores | None":
        """Return `earlier` with `scores` added, or None if neither has the distribution of the first token."""
        nodes = earlier.nodes | scores.nodes if earlier else scores.nodes
        if scores.log_probabilities is not None:
            return cls.from_bytes(tokenizer, scores.log_probabilities, nodes)
        return earlier and cls(tokenizer, earlier.log_probabilities, nodes)

    def score_form(self, separator: str, surface_form: str) -> FormScore:
        token_ids = self.tokenizer.encode_form(separator + surface_form)
        first_log_probability = log_probability = self.log_probabilities.item(token_ids[0])
        length = 1
        while length < len(token_ids) and (node := self.nodes.get(token_ids[:length])):
            listed = node.word_log_probabilities
            log_probability += listed.get(token_ids[length], min(listed.values()) - _UNLISTED_TOKEN_PENALTY)
            length += 1
        if end_node := self.nodes.get(token_ids):
            log_probability += end_node.end_log_probability
        return FormScore(token_ids[:length], first_log_probability, log_probability, len(token_ids), bool(end_node))

    def get_prefix_probability(self, separator: str, prefix: str) -> float:
        """Return the probability that the next token is letters that start with `prefix`."""
        return float(np.exp(self.log_probabilities.take(self.tokenizer.find_word_tokens(separator + prefix))).sum())

    def get_mark_probability(self, mark: str) -> float:
        """Return the probability that the next token starts with the punctuation `mark`."""
        return float(np.exp(self.log_probabilities.take(self.tokenizer.find_mark_tokens(mark))).sum())

    def propose_forms(self, separator: str, prefix: str, count: int) -> list[str]:
        """Return the `count` likeliest tokens that start with `prefix`, and the tree's greedy completions of words."""
        text_prefix = separator + prefix
        token_ids = self.tokenizer.find_word_tokens(text_prefix)
        if not text_prefix:  # The tokens that start with a space sort first.
            token_ids = token_ids[len(self.tokenizer.find_word_tokens(" ")) :]
        get_text = self.tokenizer.token_texts.__getitem__
        texts = list(map(get_text, select_likeliest(token_ids, self.log_probabilities, count)))
        for path, node in self.nodes.items():
            if node.best_token_id in node.word_log_probabilities:
                texts.append("".join(map(get_text, (*path, node.best_token_id))))
        forms = (text[len(separator) :] for text in texts if text.startswith(text_prefix))
        return list(dict.fromkeys(form for form in forms if form.replace("'", "", 1).isalpha()))

    def continue_phrase(self, separator: str, surface_form: str) -> list[PhraseStep]:
        """Return the words of the greedy continuation of `surface_form`, as far as the tree has them."""
        path = self.tokenizer.encode_form(separator + surface_form)
        if not (node := self.nodes.get(path)):
            return []
        steps: list[PhraseStep] = []
        text = ""
        log_probability = -node.end_log_probability
        while node:
            path = (*path, node.best_token_id)
            text += self.tokenizer.token_texts[node.best_token_id]
            log_probability += node.best_log_probability
            node = self.nodes.get(path)
            is_word_end = not node or node.best_token_id not in node.word_log_probabilities
            if is_word_end and (match := _PHRASE_STEP.fullmatch(text)):
                end_log_probability = node.end_log_probability if node else 0.0
                steps.append(
                    PhraseStep(match[1], match[2], math.exp(log_probability + end_log_probability), bool(node))
                )
                text = ""
                log_probability = -end_log_probability
        return steps
