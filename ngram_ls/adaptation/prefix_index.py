"""The merged ids of the words that start with a prefix."""

from ngram_ls.lm.mixture import MergedVocabulary

_MAX_CACHED_PREFIXES = 1024


class PrefixIndex:
    """Caches each prefix's ranges, which also narrow the search for that prefix plus a letter."""

    def __init__(self, vocabulary: MergedVocabulary) -> None:
        self._vocabulary = vocabulary
        self._ranges_by_prefix: dict[str, tuple[range, range]] = {}
        """Of base ids and of workspace ids."""

    def find_id_ranges(self, prefix: str) -> tuple[range, range]:
        """Return the merged ids of the words with `prefix`: those of the base model, and the workspace-only ones."""
        vocabulary = self._vocabulary
        if prefix not in self._ranges_by_prefix:
            base_bounds, workspace_bounds = self._ranges_by_prefix.get(prefix[:-1], (None, None))
            if len(self._ranges_by_prefix) >= _MAX_CACHED_PREFIXES:
                self._ranges_by_prefix.clear()
            self._ranges_by_prefix[prefix] = (
                vocabulary.base.find_prefix_range(prefix, base_bounds),
                vocabulary.workspace.find_prefix_range(prefix, workspace_bounds),
            )
        base_ids, workspace_ids = self._ranges_by_prefix[prefix]
        start, stop = vocabulary.workspace_only_ids.searchsorted((workspace_ids.start, workspace_ids.stop)).tolist()
        return base_ids, range(len(vocabulary.base) + start, len(vocabulary.base) + stop)
