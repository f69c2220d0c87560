"""What the corpus learns from markup: the source text of terms, macros that are words, and the names of notes."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.adaptation.corpus_builder import CorpusBuilder
from ngram_ls.adaptation.token_spans import unpack_spans
from ngram_ls.text.chunks import CODE
from ngram_ls.text.declarations import LATEX_FORMATS, Declarations, find_aliases, find_macro_words, is_note_name
from ngram_ls.text.markup_terms import find_code_tokens, read_terms

_NOTE_SUFFIXES = (".md", ".markdown")
_MAX_NAME_WORDS = 4
"""A longer title is a phrase, not a name."""


class SourceDocument(NamedTuple):
    source: str
    mask: str
    format_name: str


def add_source_documents(builder: CorpusBuilder, documents: Mapping[str, SourceDocument]) -> dict[str, Declarations]:
    """Add `documents` to `builder` by name, with their terms. Return the declarations of those that have any."""
    builder.add_documents({name: document.mask for name, document in documents.items()})
    declarations = {name: _learn_markup(builder, name, *document) for name, document in documents.items()}
    return {name: declared for name, declared in declarations.items() if declared}


def _learn_markup(builder: CorpusBuilder, name: str, source: str, mask: str, format_name: str) -> Declarations:
    """Give the terms of the document `name` of `builder` their surface forms, and return what `source` declares."""
    table = builder.table
    forms = builder.forms[name]
    indices, is_beside_word = find_code_tokens(table.type_of_word.values.take(table.word_of_form.values.take(forms)))
    if len(indices):
        starts, _ = unpack_spans(builder.spans[name].take(indices))
        terms = read_terms(source, mask, format_name, starts.tolist(), is_beside_word.tolist())
        forms[indices] = table.intern_forms([CODE + term for term in terms])
    if format_name in LATEX_FORMATS and (macro_words := find_macro_words(source)):
        return {"macro_words": macro_words}
    if format_name == "markdown" and (aliases := find_aliases(source)):
        return {"aliases": aliases}
    return {}


class DeclaredNames:
    """The declarations of all documents of a corpus."""

    def __init__(self, document_names: list[str], declarations: Iterable[Declarations]) -> None:
        self._document_names = document_names
        self._declarations = list(declarations)

    @cached_property
    def macro_words(self) -> dict[str, str]:
        """The word of each macro, or "" if it is no word, or if two documents define it differently."""
        package_words = _merge_definitions(declared.get("package_macro_words", {}) for declared in self._declarations)
        return package_words | _merge_definitions(declared.get("macro_words", {}) for declared in self._declarations)

    @cached_property
    def note_names(self) -> list[str]:
        """The titles and aliases of the Markdown notes."""
        aliases = [alias for declarations in self._declarations for alias in declarations.get("aliases", ())]
        return _list_note_names(tuple(self._document_names), tuple(aliases))

    @cached_property
    def proper_names(self) -> list[str]:
        """Those of `note_names` that look like the name of a person, a place or a product."""
        return list(filter(_is_proper_name, self.note_names))

    @cached_property
    def proper_name_words(self) -> frozenset[str]:
        """The capitalized words of `proper_names`, also as possessives."""
        words = [word for word in " ".join(self.proper_names).replace("-", " ").split() if word[0].isupper()]
        return frozenset(word + ending for word in words for ending in ("", "'s", "’s"))


@lru_cache(1)  # A save seldom changes them, and the next keystroke waits for them.
def _list_note_names(document_names: tuple[str, ...], aliases: tuple[str, ...]) -> list[str]:
    names = [name for name in document_names if name.lower().endswith(_NOTE_SUFFIXES)]
    titles = [name[name.rfind("/") + 1 : name.rfind(".")] for name in names]
    return sorted({*filter(is_note_name, titles), *aliases})


def _merge_definitions(macro_words_of_files: Iterable[dict[str, str]]) -> dict[str, str]:
    words: dict[str, str] = {}
    for macro_words in macro_words_of_files:
        for name, word in macro_words.items():
            words[name] = word if words.get(name, word) == word else ""
    return words


def _is_proper_name(text: str) -> bool:
    words = text.replace("-", " ").split()
    if not 0 < len(words) <= _MAX_NAME_WORDS or not words[0][0].isupper() or not words[-1][0].isupper():
        return False
    is_alphabetic = all(word.replace("'", "").replace("’", "").removesuffix(".").isalpha() for word in words)
    return is_alphabetic and not text.isupper()


_DECLARED_NAMES: WeakKeyDictionary[Corpus, DeclaredNames] = WeakKeyDictionary()


def get_declared_names(corpus: Corpus) -> DeclaredNames:
    if corpus not in _DECLARED_NAMES:
        _DECLARED_NAMES[corpus] = DeclaredNames(corpus.names, corpus.metadata.get("declarations", {}).values())
    return _DECLARED_NAMES[corpus]
