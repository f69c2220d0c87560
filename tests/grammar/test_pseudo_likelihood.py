import random

import numpy as np
import pytest

from ngram_ls.grammar.edits import LIKELIHOOD_FEATURE_NAMES, NO_WORD
from ngram_ls.grammar.model import load_grammar_model
from ngram_ls.text.symbol_table import LetterCase
from ngram_ls.text.tokens import tokenize_mask

SENTENCES = [
    "let me know of you have any questions",
    "we would like thank you for coming",
    "she gave me the a wrong address",
    "it was one the of best days",
    "he left with out saying a word",
    "it took an hour to setup the room",
    "they is",
]


def find_edits(mask):
    tokens = tokenize_mask(mask)
    return load_grammar_model().find_edits(tokens, np.ones(len(tokens), bool))


def compute_pmis(words):
    """Return the PMI of each of `words` with its slot, and 0 for the boundary at each end."""
    model = load_grammar_model()
    ids = model.tables.encode_words(["</s>", *words, "</s>"])
    predictions = model.predict_slots(ids, np.array([0, *[LetterCase.LOWER] * len(words), 0]))
    contexts = predictions.contexts[predictions.slot_rows[1:-1, 1]]
    return [
        0,
        *(float(vector @ context) for vector, context in zip(predictions.word_vectors[1:], contexts, strict=False)),
        0,
    ]


def sum_regions(scores, index, length):
    regions = scores[: index - 1], [scores[index - 1]], scores[index:][:length], [scores[index + length]]
    return np.array([*map(sum, regions), sum(scores[index + length + 1 :])])


@pytest.mark.parametrize("sentence", SENTENCES)
def test_features_match_a_run_on_each_edited_sentence(sentence):
    words = sentence.split()
    rescored_count = 0
    for edit in find_edits(sentence):
        features = dict(zip(LIKELIHOOD_FEATURE_NAMES, edit["likelihood_features"].tolist(), strict=True))
        index = int(edit["token_index"])
        length = int(edit["removed_count"])
        inserted = [load_grammar_model().tables.get_word(word_id) for word_id in edit["word_ids"] if word_id != NO_WORD]
        original = sum_regions(compute_pmis(words), index, length)
        assert [features[f"{name}_pmi"] for name in ("previous", "span", "next")] == pytest.approx(
            original[1:4], abs=0.05
        )
        changes = [features[f"{name}_pmi_change"] for name in ("before", "previous", "span", "next", "after")]
        if features["is_rescored"]:
            edited_pmis = compute_pmis([*words[: index - 1], *inserted, *words[index - 1 + length :]])
            assert changes == pytest.approx(sum_regions(edited_pmis, index, len(inserted)) - original, abs=0.1)
            rescored_count += 1
        else:
            assert changes == [0] * 5
    assert rescored_count or len(words) == 2


def test_random_text_has_finite_features_and_a_bounded_second_pass():
    edits = find_edits(" ".join(random.Random(0).choices(" ".join(SENTENCES).split(), k=100)))
    assert len(edits) > 50
    assert np.isfinite(edits["likelihood_features"]).all()
    assert edits["likelihood_features"][:, LIKELIHOOD_FEATURE_NAMES.index("is_rescored")].sum() == 3
