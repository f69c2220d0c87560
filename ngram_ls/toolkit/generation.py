"""Sentence generation: sampling from a model, then detokenization."""

import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING

import numpy as np

from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.errors import NgramError
from ngram_ls.lm.backoff import BackoffModel
from ngram_ls.lm.sampling import SamplingOptions
from ngram_ls.lm.trie import MAX_ORDER
from ngram_ls.lm.vocabulary import BOUNDARY, UNKNOWN
from ngram_ls.text.chunks import CLOSE_QUOTE, CODE, NUMBER, OPEN_QUOTE, normalize_word
from ngram_ls.text.formats import PLAIN
from ngram_ls.text.tokens import tokenize_mask

if TYPE_CHECKING:
    from ngram_ls.adaptation.adapted_model import AdaptedModel

MAX_SENTENCE_TOKENS = 100
_CLOSING_BRACKETS = {OPEN_QUOTE: CLOSE_QUOTE, "(": ")", "[": "]", "{": "}", "「": "」", "（": "）"}
_NO_SPACE_BEFORE = {*_CLOSING_BRACKETS.values(), *".,;:!?…%-/،؛؟।"}
_NO_SPACE_AFTER = {*_CLOSING_BRACKETS, *"-/¿¡$£"}
_TERMINATORS = list(".!?")
_STRAIGHT_QUOTES = str.maketrans("“”’", '""\'')


@dataclass(frozen=True, eq=False)
class GenerationModel:
    """The interface that generation needs from a stand-alone or an adapted model."""

    get_distribution: Callable[[Ints], Floats]
    get_ids: Callable[[Sequence[str]], Ints]
    get_form: Callable[[int], str]
    is_allowed: Bools
    pretokenized: bool = False

    @classmethod
    def from_model(cls, model: BackoffModel, pretokenized: bool) -> "GenerationModel":
        def get_form(word_id: int) -> str:
            return ("" if pretokenized or model.forms is None else model.forms[word_id]) or model.vocabulary.get_word(
                word_id
            )

        is_allowed = np.ones(len(model.vocabulary), np.bool_)
        return cls(
            lambda ids: model.get_distribution(ids.tolist()),
            model.vocabulary.get_ids,
            get_form,
            is_allowed,
            pretokenized,
        )

    @classmethod
    def from_workspace(cls, adapted_model: "AdaptedModel", blocked_words: Collection[str] = ()) -> "GenerationModel":
        """Return an adapter that never samples `blocked_words`, or BLOCKED words that the workspace does not use."""
        from ngram_ls.adaptation.surface_forms import apply_apostrophe_style, choose_surface_form
        from ngram_ls.spelling.lexicon import WordFlag

        vocabulary = adapted_model.vocabulary
        corpus = adapted_model.corpus
        lexicon = adapted_model.base.lexicon

        def get_form(word_id: int) -> str:
            text = choose_surface_form(adapted_model, vocabulary.get_word(word_id), corpus.mid_sentence_form_counts)
            return apply_apostrophe_style(text, corpus)

        all_ids = np.arange(len(vocabulary))
        is_allowed = ~lexicon.has_any_flag(WordFlag.BLOCKED, all_ids) | (
            adapted_model.full_model.get_word_counts(all_ids) > 0
        )
        is_allowed[vocabulary.get_ids(list(map(normalize_word, blocked_words)))] = False
        return cls(adapted_model.mixture.get_distribution, vocabulary.get_ids, get_form, is_allowed)


def generate_sentences(
    model: GenerationModel, prompt: str, count: int, sampling: SamplingOptions, seed: int | None
) -> Iterator[str]:
    """Yield `count` continuations of `prompt`. After a complete sentence, each starts a new one."""
    if count < 1:
        raise NgramError(f"the number of sentences must be 1 or more, not {count}")
    rng = Random(seed)
    prompt = prompt.rstrip()
    prefix_words = prompt.split() if model.pretokenized else _get_last_sentence(prompt)
    is_allowed = model.is_allowed.copy()
    is_allowed[model.get_ids([CODE, NUMBER])] = is_allowed[UNKNOWN] = False
    if not is_allowed[BOUNDARY + 1 :].any():
        raise NgramError("the model has no words to generate")
    for _ in range(count):
        forms = list(_sample_forms(model, is_allowed, prefix_words, sampling, rng))
        yield (
            " ".join([*prefix_words, *forms]) if model.pretokenized else _detokenize_forms(prompt, prefix_words, forms)
        )


def _get_last_sentence(prompt: str) -> list[str]:
    tokens = tokenize_mask(PLAIN.mask_source(prompt + " X"))
    start = int(np.flatnonzero(tokens.forms[:-1] == BOUNDARY)[-1])
    return [tokens.get_word(index) for index in range(start + 1, len(tokens) - 2)]


def _sample_forms(
    model: GenerationModel, is_allowed: Bools, prefix_words: list[str], sampling: SamplingOptions, rng: Random
) -> Iterator[str]:
    history = [BOUNDARY, *model.get_ids(prefix_words).tolist()]
    closing_ids = (
        {} if model.pretokenized else {bracket: model.get_ids([bracket])[0] for bracket in _CLOSING_BRACKETS.values()}
    )
    bracket_stack: list[str] = []
    for form in prefix_words:
        _update_bracket_stack(bracket_stack, form)
    for step in range(MAX_SENTENCE_TOKENS):
        weights = model.get_distribution(np.array(history[-2 * MAX_ORDER :])) * is_allowed
        # An n-gram model cannot track open brackets, and may end a sentence directly after the prompt.
        weights[[word_id for bracket, word_id in closing_ids.items() if [bracket] != bracket_stack[-1:]]] = 0
        if not step:
            weights[BOUNDARY] = 0
            terminator_ids = model.get_ids(_TERMINATORS)
            weights[terminator_ids] *= np.count_nonzero(weights) == np.count_nonzero(weights[np.unique(terminator_ids)])
        if not 0 < weights.sum() < np.inf or (sampled_id := sampling.sample_token(weights, rng)) == BOUNDARY:
            break
        history.append(sampled_id)
        yield (form := model.get_form(sampled_id))
        _update_bracket_stack(bracket_stack, form)
    yield from reversed(bracket_stack if closing_ids else [])


def _update_bracket_stack(bracket_stack: list[str], form: str) -> None:
    if form in _CLOSING_BRACKETS:
        bracket_stack.append(_CLOSING_BRACKETS[form])
    elif [form] == bracket_stack[-1:]:
        bracket_stack.pop()


def _detokenize_forms(prompt: str, prefix_words: list[str], forms: list[str]) -> str:
    text = prompt
    previous = prefix_words[-1] if prefix_words else prompt[-1:]
    needs_capital = all(form in _NO_SPACE_AFTER for form in prefix_words)
    for form in forms:
        # Only a model without forms, such as one from an ARPA file, has a lower-case "i".
        if form.islower() and (needs_capital or form.partition("'")[0] == "i"):
            form = form[0].title() + form[1:]
        is_joined = previous in _NO_SPACE_AFTER or form in _NO_SPACE_BEFORE or _is_wide(previous) or _is_wide(form)
        if text and not is_joined:
            text += " "
        text += form.translate(_STRAIGHT_QUOTES) if '"' in prompt else form
        needs_capital &= not form[0].isalnum()
        previous = form
    return text


def _is_wide(form: str) -> bool:
    """Return whether `form` is a Chinese or Japanese character, which takes no spaces. Korean does."""
    return len(form) == 1 and unicodedata.east_asian_width(form) in "WF" and not "가" <= form <= "힣"
