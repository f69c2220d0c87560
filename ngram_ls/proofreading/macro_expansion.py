"""Lets the checkers read a LaTeX macro that expands to a word as that word, as in "a \\OpenCL kernel"."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ngram_ls.adaptation.markup_vocabulary import get_declared_names
from ngram_ls.adaptation.passage_cache import Passage, PassageCache
from ngram_ls.proofreading.checker import Detection
from ngram_ls.text.declarations import LATEX_FORMATS, find_macro_words
from ngram_ls.text.document import Document
from ngram_ls.text.mask_codes import PLACEHOLDER

_NAME_LIKE_MACRO = r"[A-Z][a-z]++[A-Z][A-Za-z]*+"
"""A macro such as \\OpenCL or \\LaTeX is taken to print its name, unless a known definition says otherwise."""
_ENDING = re.compile(r"(?:['’]?s)?")


class ExpandedDocument(NamedTuple):
    document: Document
    """With the same token offsets as the original."""
    macro_indices: frozenset[int] = frozenset()

    def remove_macro_detections(self, detections: list[Detection], passage_start: int) -> list[Detection]:
        """Return the `detections` of the passage at `passage_start` that neither mark nor edit a macro."""
        if not self.macro_indices:
            return detections
        return [
            detection
            for detection in detections
            if self.macro_indices.isdisjoint(passage_start + index for index in _list_affected_tokens(detection))
        ]


def _list_affected_tokens(detection: Detection) -> list[int]:
    spans = [(edit.token_index, edit.removed_count) for edit in detection.edits]
    spans.append((detection.token_index, detection.token_count))
    return [index for start, count in spans for index in range(start, start + count)]


class MacroExpander:
    """Serves one adapted model, that of `passage_cache`."""

    def __init__(self, passage_cache: PassageCache) -> None:
        self._workspace_words = get_declared_names(passage_cache.model.corpus).macro_words
        self._passage_cache = passage_cache
        self._expanded_passage_cache = PassageCache(passage_cache.model)
        """A cache keeps one version of a document, and perplexity uses the version with the macros."""
        self._expansions: WeakKeyDictionary[Document, ExpandedDocument] = WeakKeyDictionary()

    def expand_document(self, document: Document) -> ExpandedDocument:
        expansion = self._expansions.get(document) or _expand_macros(document, self._workspace_words)
        if expansion.macro_indices:  # Any other refers to `document`, which would then never be freed.
            self._expansions[document] = expansion
        return expansion

    def get_passages(self, document: Document) -> tuple[Document, list[tuple[int, Passage]]]:
        """Return `document` with its macros expanded, and the passages of that."""
        expanded, macro_indices = self.expand_document(document)
        passage_cache = self._expanded_passage_cache if macro_indices else self._passage_cache
        return expanded, passage_cache.get_passages(expanded)


def _expand_macros(document: Document, workspace_words: Mapping[str, str]) -> ExpandedDocument:
    """Return `document` with the word of each macro, by its own definitions or else `workspace_words`, as the token."""
    if document.format.name not in LATEX_FORMATS:
        return ExpandedDocument(document)
    source = document.source
    mask = document.mask
    tokens = document.tokens
    words = {**workspace_words, **find_macro_words(source)}
    names = [name for name, word in words.items() if word and name not in document.format.latex_options.ignored_macros]
    forms_by_index = {}
    for macro in re.finditer(rf"\\({'|'.join([*names, _NAME_LIKE_MACRO])})(?![A-Za-z])(?:\{{\}})?", source):
        start, end = macro.span()
        index = tokens.find_first_token(start)
        if mask[start] != PLACEHOLDER or tokens.starts.item(index) != start:
            continue
        ending = _ENDING.fullmatch(mask, end, max(end, tokens.ends.item(index)))
        if ending and (word := words.get(macro[1], macro[1])):
            forms_by_index[index] = word + ending[0]
    if not forms_by_index:
        return ExpandedDocument(document)
    indices = list(forms_by_index)
    forms = tokens.forms.copy()
    forms[indices] = tokens.table.intern_forms(list(forms_by_index.values()))
    return ExpandedDocument(replace(document, tokens=replace(tokens, forms=forms)), frozenset(indices))
