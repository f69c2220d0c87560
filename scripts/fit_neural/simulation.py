"""Typing the sampled words in process, with cached scores in place of the worker."""

from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.base_model import load_default_model
from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.adaptation.corpus_builder import CorpusBuilder
from ngram_ls.neural.tokenizer import Tokenizer
from ngram_ls.neural.word_scores import WordScores
from ngram_ls.prediction import Predictor, SuggestOptions
from ngram_ls.text.document import Document
from ngram_ls.text.formats import PLAIN
from scripts.fit_neural.score_cache import SampledDocument, SampledWord
from scripts.fit_prediction.sampling import read_documents

OPTIONS = SuggestOptions()
_REMAINING_TEXT_LENGTH = 200
"""In characters: enough to compare with a predicted phrase."""


class TypedWord(NamedTuple):
    predictor: Predictor
    document: Document
    """It ends where the word starts."""
    sample: SampledWord
    remaining_text: str
    """From the start of the word."""
    first_token_scores: WordScores

    def type_prefix(self, length: int, keystroke_count: int | None) -> tuple[Document, int]:
        """Return the document and the cursor's offset after `length` letters.

        `predictor` then has the passes of the first `keystroke_count` keystrokes, which start with the one before the
        word, or no neural scores for None.
        """
        nodes = dict(ChainMap(*self.sample.nodes_by_prefix_length[:keystroke_count]))
        scores = replace(self.first_token_scores, nodes=nodes)
        self.predictor.neural_scorer = None if keystroke_count is None else lambda *_: scores
        start = self.sample.start
        return self.document.apply_edit(start, start, self.sample.form[:length]), start + length


def create_predictor(writer: Path | None) -> Predictor:
    """Return a predictor that has learned `writer`/corpus, or nothing if `writer` is None."""
    builder = CorpusBuilder()
    base = load_default_model()
    for document in read_documents(writer / "corpus") if writer else []:
        builder.add_document(str(document.name), document.mask)
    return Predictor(AdaptedModel(base, Corpus.from_builder(builder, base)))


def iterate_words(
    predictor: Predictor, documents: Iterable[SampledDocument], tokenizer: Tokenizer
) -> Iterator[TypedWord]:
    for text, samples in documents:
        document = Document.parse("", PLAIN)
        end = 0
        for sample in samples:
            document = document.apply_edit(end, end, text[end : sample.start])
            end = sample.start
            scores = WordScores.from_bytes(tokenizer, sample.log_probabilities, {})
            yield TypedWord(predictor, document, sample, text[end : end + _REMAINING_TEXT_LENGTH], scores)


def count_outcomes(words: Iterable[TypedWord], use_scores: bool) -> Counter[str]:
    """Return the counts that `summarize_outcomes` needs, by the rules of `benchmarks.predict`."""
    counts = Counter[str]()
    for word in words:
        counts.update(words=1, letters=len(word.sample.form))
        counts.update(_count_list_outcomes(word, use_scores))
        counts.update(count_ghost_outcomes(word, use_scores))
    return counts


def _count_list_outcomes(word: TypedWord, use_scores: bool) -> Counter[str]:
    """A list never waits, so it has only the passes that a pause before the word allows."""
    form = word.sample.form
    counts = Counter[str]()
    for length in range(max(1, len(form) - 1)):
        position = word.type_prefix(length, 1 if use_scores else None)
        forms = [suggestion.text for suggestion in word.predictor.complete(*position, OPTIONS)]
        if form in forms[:5]:
            counts.setdefault("saved_at_5", len(form) - length - 1)
        if form in forms[:1]:
            counts.update(saved_at_1=len(form) - length - 1, next_word=not length)
            break
    return counts


def count_ghost_outcomes(word: TypedWord, use_scores: bool) -> Counter[str]:
    """Ghost text waits for the passes of its own keystroke."""
    form = word.sample.form
    text = word.remaining_text
    counts = Counter[str]()
    for length in range(len(form)):
        position = word.type_prefix(length, length + 1 if use_scores else None)
        if ghost := word.predictor.get_ghost_text(*position, OPTIONS):
            end = length + len(ghost)
            counts.update(ghost_shown=1)
            if text[length:end] == ghost and not (ghost[-1] + text[end : end + 1]).isalpha():
                saved_count = min(end, len(form)) - length - 1
                counts.update(ghost_right=1, ghost_saved=saved_count, ghost_phrases=" " in ghost.strip())
                break
    return counts


def summarize_outcomes(counts: Counter[str]) -> dict[str, float]:
    ratios = {
        "saved_at_1": ("saved_at_1", "letters"),
        "saved_at_5": ("saved_at_5", "letters"),
        "next_word_top1": ("next_word", "words"),
        "ghost_right": ("ghost_right", "ghost_shown"),
        "ghost_saved": ("ghost_saved", "letters"),
        "ghost_phrases": ("ghost_phrases", "ghost_right"),
    }
    figures = {name: round(100 * counts[part] / max(1, counts[whole]), 1) for name, (part, whole) in ratios.items()}
    return {"words": counts["words"], **figures}
