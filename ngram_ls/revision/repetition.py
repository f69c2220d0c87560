"""All the lists of what a writer repeats."""

from collections.abc import Sequence

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.revision.draft import Draft
from ngram_ls.revision.entries import Section
from ngram_ls.revision.repeated_phrases import find_repeated_phrases
from ngram_ls.revision.repeated_sentences import find_duplicate_tokens, find_repeated_openings, list_duplicates
from ngram_ls.revision.repeated_words import compute_style_weights, find_echoes, find_overused_words
from ngram_ls.revision.token_streams import TokenStream
from ngram_ls.text.document import Document


def find_repetition(
    model: AdaptedModel, documents: Sequence[Document], streams: Sequence[TokenStream]
) -> dict[str, Section]:
    """Return each list for `documents`, read as one text, by kind. Duplicates are searched for in `streams`."""
    draft = Draft(model.base, documents)
    style_weights = compute_style_weights(draft)
    duplicate_sentences, is_duplicate = find_duplicate_tokens(draft, model.corpus)
    sections = [
        find_overused_words(draft, style_weights),
        find_repeated_phrases(draft, style_weights, is_duplicate),
        find_echoes(draft, style_weights),
        find_repeated_openings(draft),
        list_duplicates(draft, duplicate_sentences, streams),
    ]
    return {section.kind: section for section in sections}
