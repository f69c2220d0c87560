"""The forward passes for one cursor position: the next token, then a tree of the likeliest continuations."""

import math
import re
from collections.abc import Iterator

import numpy as np

from ngram_ls.neural.context_cache import ContextCache, ContextLimits
from ngram_ls.neural.messages import Scores, TokenPath, TreeNode
from ngram_ls.neural.tokenizer import Tokenizer, select_likeliest
from ngram_ls.neural.transformer import KeyValueCache, LogProbabilities, Transformer

FIRST_TOKEN_COUNT = 16
"""The first tokens that are expanded before a letter is typed."""
PREFIX_TOKEN_COUNT = 3
"""The same, after each letter."""
MIN_CHAIN_PROBABILITY = 0.35
"""A first token's greedy continuation is expanded while it is this likely."""
MAX_CHAIN_LENGTH = 10
MAX_CHAINS = 8
WORD_TOKEN_COUNT = 32
"""The in-word continuations that a node lists."""

_CHAIN_TOKEN = re.compile(r"[ ']?[^\W\d_]+|[,-]")


class _Tree:
    def __init__(self, context: str, token_ids: list[int], cache: KeyValueCache, root: LogProbabilities) -> None:
        self.context = context
        self.token_ids = token_ids
        self.cache = cache
        self.root = root
        self.nodes: dict[TokenPath, TreeNode] = {}


class PredictionSession:
    def __init__(self, transformer: Transformer, tokenizer: Tokenizer, limits: ContextLimits | None = None) -> None:
        self._transformer = transformer
        self._tokenizer = tokenizer
        self._context_cache = ContextCache(transformer, limits or ContextLimits())
        self._tree: _Tree | None = None

    @property
    def has_short_context(self) -> bool:
        return self._tree is not None and self._context_cache.is_short(self._tree.cache, self._tree.token_ids)

    def set_context(self, context: str, allow_short: bool = False) -> Scores | None:
        """Return the distribution of the token after `context`, or None if that is the current context."""
        context = context.removesuffix(" ")  # A space is part of the token after it.
        if self._tree and self._tree.context == context and (allow_short or not self.has_short_context):
            return None
        self._tree = None
        token_ids = self._tokenizer.encode_text(context)
        self._tree = _Tree(context, token_ids, *self._context_cache.read_context(token_ids, allow_short))
        return Scores(context, _pack_distribution(self._tree.root), {})

    def extend_context(self) -> bool:
        """Read one chunk of a longer context. Return True if that was the last, and `set_context` is due again."""
        assert self._tree
        if is_complete := self._context_cache.extend_spare_cache(self._tree.cache, self._tree.token_ids):
            self._tree = None
        return is_complete

    def expand_tree(self, separator: str, prefix: str, speculate: bool = False) -> Iterator[list[Scores]]:
        """Yield the results of each pass over the likeliest continuations of `separator + prefix`.

        With `speculate`, the results include the scores of the word after `prefix`, in case that is a whole word.
        """
        tree = self._tree
        assert tree
        word_ids = self._tokenizer.find_word_tokens(separator + prefix)
        first_ids = select_likeliest(word_ids, tree.root, PREFIX_TOKEN_COUNT if prefix else FIRST_TOKEN_COUNT)
        starts: list[TokenPath] = [(token_id,) for token_id in first_ids]
        typed_path = tuple(self._tokenizer.encode_text(separator + prefix)) if prefix and speculate else ()
        if len(typed_path) > MAX_CHAIN_LENGTH:
            typed_path = ()
        if typed_path:
            starts.insert(0, typed_path)
        paths = [path for path in starts if path not in tree.nodes or path == typed_path]
        while paths := paths or self._find_chain_ends(tree, starts):
            rows = self._append_paths(tree.cache, paths)
            nodes = {path: self._summarize_distribution(row) for path, row in rows.items()}
            tree.nodes.update(nodes)
            results = [Scores(tree.context, None, nodes)]
            if typed_path:
                depth = len(typed_path)
                root = rows.get(typed_path)
                subtree = {path[depth:]: node for path, node in tree.nodes.items() if path[:depth] == typed_path}
                packed_root = None if root is None else _pack_distribution(root)
                results.append(Scores(tree.context + separator + prefix, packed_root, subtree))
            yield results
            paths = []

    def _append_paths(self, cache: KeyValueCache, paths: list[TokenPath]) -> dict[TokenPath, LogProbabilities]:
        """Return the distribution after each of `paths`, and after those of their ancestors that `cache` lacked."""
        ancestors = {path[:length] for path in paths for length in range(1, len(path))}
        if len(ancestors) + len(paths) > cache.free_slot_count:
            cache.paths.clear()
        batch = sorted({*paths, *ancestors.difference(cache.paths)}, key=lambda path: (len(path), path))
        return dict(zip(batch, self._transformer.append_paths(cache, batch), strict=True))

    def _find_chain_ends(self, tree: _Tree, starts: list[TokenPath]) -> list[TokenPath]:
        """Return the first unexpanded path of each greedy continuation of `starts` that is likely enough."""
        ends = []
        for path in starts:
            log_probability = 0.0
            while node := tree.nodes.get(path):
                path = (*path, node.best_token_id)
                log_probability = log_probability + node.best_log_probability
                is_likely = log_probability >= math.log(MIN_CHAIN_PROBABILITY) and len(path) <= MAX_CHAIN_LENGTH
                if not is_likely or not _CHAIN_TOKEN.fullmatch(self._tokenizer.token_texts[path[-1]]):
                    break
            else:
                ends.append(path)
        return ends[:MAX_CHAINS]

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
