"""The forward passes for one cursor position: the next token, then a tree of the likeliest continuations."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ngram_ls.neural.context_cache import ContextCache, ContextLimits
from ngram_ls.neural.messages import Scores, TokenPath, TreeNode
from ngram_ls.neural.tokenizer import Tokenizer, select_likeliest
from ngram_ls.neural.transformer import KeyValueCache, LogProbabilities, Transformer, select_subtree

MAX_PATH_LENGTH = 10
"""In tokens. It bounds the passes for one word."""
MAX_PATHS_PER_PASS = 4
EXTRA_PATH_RATIO = 1 / 4
"""A further path costs about this fraction of a pass, so it needs only this fraction of the probability."""
CHAIN_DISCOUNT = 0.5
"""For a path beyond a word's end, which is used only if the word is shown as ghost text."""
WORD_TOKEN_COUNT = 32
"""The in-word continuations that a node lists."""

_CHAIN_TOKEN = re.compile(r"[ ']?[^\W\d_]+|[,-]")


@dataclass
class _Tree:
    context: str
    token_ids: list[int]
    cache: KeyValueCache
    rows: dict[TokenPath, LogProbabilities]
    """The next-token distribution after the empty path, and after each of `cache.paths`."""
    nodes: dict[TokenPath, TreeNode] = field(default_factory=dict)

    def build_scores(self, text: str, path: TokenPath) -> Scores:
        """Return all that is known about what follows `text`, whose tokens are `path`."""
        return Scores(self.context + text, _pack_distribution(self.rows[path]), select_subtree(self.nodes, path))


class PredictionSession:
    def __init__(self, transformer: Transformer, tokenizer: Tokenizer, limits: ContextLimits | None = None) -> None:
        self._transformer = transformer
        self._tokenizer = tokenizer
        self.context_cache = ContextCache(transformer, limits or ContextLimits())
        self._tree: _Tree | None = None

    @property
    def has_short_context(self) -> bool:
        return self._tree is not None and self.context_cache.is_short(self._tree.cache, self._tree.token_ids)

    def set_context(self, context: str, allow_short: bool = False) -> Scores | None:
        """Return the scores after `context`, or None if that is the current context."""
        context = context.removesuffix(" ")  # A space is part of the token after it.
        tree = self._tree if allow_short or not self.has_short_context else None
        if tree and tree.context == context:
            return None
        self._tree = None
        token_ids = self._tokenizer.encode_text(context)
        path = tuple(token_ids[len(tree.token_ids) :]) if tree else ()
        is_in_tree = tree and path in tree.cache.paths and token_ids[: len(tree.token_ids)] == tree.token_ids
        if tree and is_in_tree and self.context_cache.has_room(tree.cache, len(path)):
            tree.cache.promote_path(path)
            rows = {(): tree.rows[path]} | select_subtree(tree.rows, path)
            self._tree = _Tree(context, token_ids, tree.cache, rows, select_subtree(tree.nodes, path))
        else:
            cache, row = self.context_cache.read_context(token_ids, allow_short)
            self._tree = _Tree(context, token_ids, cache, {(): row})
        return self._tree.build_scores("", ())

    def extend_context(self) -> bool:
        """Read one chunk of a longer context. Return True if that was the last, and `set_context` is due again."""
        assert self._tree
        if is_complete := self.context_cache.extend_spare_cache(self._tree.cache, self._tree.token_ids):
            self._tree = None
        return is_complete

    def find_starts(self, separator: str, prefix: str, likely_forms: Mapping[str, float]) -> dict[TokenPath, float]:
        """Return the probability of each path of `likely_forms` and, without `prefix`, of the best first tokens."""
        assert self._tree
        tokenizer = self._tokenizer
        starts: dict[TokenPath, float] = {}
        if not prefix:
            root = self._tree.rows[()]
            token_ids = select_likeliest(tokenizer.find_word_tokens(separator), root, MAX_PATHS_PER_PASS)
            starts = {(token_id,): math.exp(root[token_id]) for token_id in token_ids}
        for form, probability in likely_forms.items():
            path = tuple(tokenizer.encode_text(separator + form))
            starts[path] = max(probability, starts.get(path, 0))
        return starts

    def expand_tree(self, starts: Mapping[TokenPath, float], min_probability: float) -> Scores | None:
        """Run one pass on the unexpanded ends of the greedy continuations of `starts`, which maps to probabilities.

        Return None instead if no end has `min_probability`.
        """
        tree = self._tree
        assert tree
        ends = dict(sorted(filter(None, (self._find_chain_end(tree, *start) for start in starts.items()))))
        if max(ends.values(), default=0) < min_probability:
            return None
        likeliest = sorted(ends, key=ends.__getitem__, reverse=True)[:MAX_PATHS_PER_PASS]
        paths = [path for path in likeliest if ends[path] >= EXTRA_PATH_RATIO * min_probability]
        return Scores(tree.context, None, self._append_paths(tree, paths))

    def get_speculated_scores(self, text: str) -> Scores | None:
        """Return the scores of the word after `text`, which continues the context, if the tree has them."""
        assert self._tree
        path = tuple(self._tokenizer.encode_text(text))
        return self._tree.build_scores(text, path) if path in self._tree.rows else None

    def score_extensions(self, texts: Sequence[str]) -> list[bytes]:
        """Return the next-token distribution after each of `texts`, which continue the context, from one pass."""
        tree = self._tree
        assert tree
        paths = [tuple(self._tokenizer.encode_text(text)) for text in texts]
        self._append_paths(tree, paths)
        return [_pack_distribution(tree.rows[path]) for path in paths]

    def _append_paths(self, tree: _Tree, paths: list[TokenPath]) -> dict[TokenPath, TreeNode]:
        """Add those of `paths` and of their ancestors that `tree.rows` lacks, and return their nodes."""
        required = {path[:length] for path in paths for length in range(1, len(path) + 1)}
        if len(required.difference(tree.rows)) > tree.cache.free_slot_count:
            tree.cache.paths.clear()
            tree.rows = {(): tree.rows[()]}
        if not (batch := sorted(required.difference(tree.rows), key=lambda path: (len(path), path))):
            return {}
        tree.rows.update(zip(batch, self._transformer.append_paths(tree.cache, batch), strict=True))
        nodes = {path: self._summarize_distribution(tree.rows[path]) for path in batch}
        tree.nodes.update(nodes)
        return nodes

    def _find_chain_end(self, tree: _Tree, path: TokenPath, probability: float) -> tuple[TokenPath, float] | None:
        """Return the first unexpanded path of the greedy continuation of `path`, with its discounted probability."""
        discount = 1.0
        while node := tree.nodes.get(path):
            if not _CHAIN_TOKEN.fullmatch(self._tokenizer.token_texts[node.best_token_id]):
                return None
            if node.best_token_id not in node.word_log_probabilities:
                discount = CHAIN_DISCOUNT
            path = (*path, node.best_token_id)
            probability *= math.exp(node.best_log_probability)
        return (path, probability * discount) if len(path) <= MAX_PATH_LENGTH else None

    def _summarize_distribution(self, log_probabilities: LogProbabilities) -> TreeNode:
        continuation_ids = self._tokenizer.word_continuation_ids
        end_probability = 1 - float(np.exp(log_probabilities.take(continuation_ids)).sum())
        likeliest_ids = select_likeliest(continuation_ids, log_probabilities, WORD_TOKEN_COUNT)
        best_id = int(log_probabilities.argmax())
        return TreeNode(
            math.log(max(end_probability, 1e-5)),
            dict(zip(likeliest_ids, log_probabilities[likeliest_ids].tolist(), strict=True)),
            best_id,
            float(log_probabilities[best_id]),
        )


def _pack_distribution(log_probabilities: LogProbabilities) -> bytes:
    return log_probabilities.astype(np.float16).tobytes()
