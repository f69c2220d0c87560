"""Typing the sampled words in process, with cached scores in place of the worker."""

from collections import Counter
from collections.abc import Iterable, Iterator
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
from scripts.fit_neural.score_cache import SampledDocument
from scripts.fit_prediction.sampling import read_documents

OPTIONS = SuggestOptions()


class TypedWord(NamedTuple):
    predictor: Predictor
    document: Document
    """It ends where the word starts."""
    form: str
    remaining_text: str
    """From the start of the word."""
    scores: WordScores

    def type_prefix(self, length: int, scores: WordScores | None) -> tuple[Document, int]:
        """Return the document and the cursor's offset after `length` letters, and make `predictor` use `scores`."""
        self.predictor.neural_scorer = lambda context, prefix: scores
        start = len(self.document.source_buffer)
        return self.document.apply_edit(start, start, self.form[:length]), start + length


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
    for _, text, words, messages in documents:
        document = Document.parse("", PLAIN)
        end = 0
        for word, message in zip(words, messages, strict=True):
            document = document.apply_edit(end, end, text[end : word.start()])
            end = word.start()
            scores = WordScores.from_message(tokenizer, message, None)
            assert scores
            yield TypedWord(predictor, document, word[0], text[end : end + 200], scores)


def count_outcomes(words: Iterable[TypedWord], use_scores: bool) -> Counter[str]:
    """Return the counts that `summarize_outcomes` needs, by the rules of `benchmarks.predict`."""
    counts = Counter[str]()
    for word in words:
        form = word.form
        text = word.remaining_text
        first_savings = fifth_savings = None
        is_ghost_accepted = False
        for length in range(len(form)):
            position = word.type_prefix(length, word.scores if use_scores else None)
            if first_savings is None and length < max(1, len(form) - 1):
                forms = [suggestion.text for suggestion in word.predictor.complete(*position, OPTIONS)]
                counts.update(next_word=not length and form in forms[:1])
                if fifth_savings is None and form in forms[:5]:
                    fifth_savings = len(form) - length - 1
                if form in forms[:1]:
                    first_savings = len(form) - length - 1
            if not is_ghost_accepted and (ghost := word.predictor.get_ghost_text(*position, OPTIONS)):
                end = length + len(ghost)
                is_ghost_accepted = text[length:end] == ghost and not (ghost[-1] + text[end : end + 1]).isalpha()
                counts.update(ghost_shown=1, ghost_right=is_ghost_accepted)
                if is_ghost_accepted:
                    counts.update(ghost_saved=min(end, len(form)) - length - 1, ghost_phrases=" " in ghost.strip())
            if first_savings is not None and is_ghost_accepted:
                break
        counts.update(words=1, letters=len(form), saved_at_1=first_savings or 0, saved_at_5=fifth_savings or 0)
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
    return {name: round(100 * counts[part] / max(1, counts[whole]), 1) for name, (part, whole) in ratios.items()}
