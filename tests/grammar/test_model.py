import json
import random
import subprocess
import sys
from collections import namedtuple

import numpy as np
import pytest

from ngram_ls.bundled import get_bundled_path
from ngram_ls.grammar import channel
from ngram_ls.grammar.edits import EDIT_DTYPE, NO_WORD, EditType
from ngram_ls.grammar.encoding import BOUNDARY_ID
from ngram_ls.grammar.model import GrammarModel
from ngram_ls.grammar.tagger import mark_plausible_edits
from ngram_ls.grammar.tagger_inputs import build_tagger_inputs
from ngram_ls.grammar.tags import GAP_TAGS, TAGS
from ngram_ls.text.tokens import tokenize_mask

MODELS = get_bundled_path("models")
REFERENCE = [json.loads(line) for line in (MODELS / "recipe/grammar/reference.jsonl").read_text().splitlines()]
Edit = namedtuple("Edit", "token_index removed_count replacement edit_type log_odds")
SENTENCES = [row[0] for row in REFERENCE]


@pytest.fixture
def model():
    return GrammarModel(MODELS / "grammar")


def find_edits(model, mask, is_checked=True):
    tokens = tokenize_mask(mask)
    return [
        Edit(
            index,
            count,
            " ".join(model.tables.get_word(word_id) for word_id in word_ids if word_id != NO_WORD),
            *scores[:2],
        )
        for index, count, word_ids, *scores in model.find_edits(tokens, np.full(len(tokens), is_checked)).tolist()
    ]


@pytest.mark.parametrize(("sentence", "index", "length", "replacement", "expected_log_odds"), REFERENCE)
def test_log_odds_match_pytorch(model, monkeypatch, sentence, index, length, replacement, expected_log_odds):
    monkeypatch.setattr(channel, "MIN_LOG_ODDS", -20)
    (edit,) = (edit for edit in find_edits(model, sentence) if edit[:3] == (index + 1, length, replacement))
    assert edit.log_odds == pytest.approx(expected_log_odds, abs=0.4)


def test_a_sentence_has_the_same_result_in_any_batch(model):
    sentences = random.Random(0).sample(SENTENCES, len(SENTENCES))
    expected_edits = []
    offset = 0
    for sentence in sentences:
        edits = find_edits(model, sentence)
        expected_edits += [edit._replace(token_index=edit.token_index + offset) for edit in edits]
        offset += len(sentence.split()) + 1
    assert len(expected_edits) >= len(sentences)
    assert find_edits(model, "\n".join(sentences)) == expected_edits


def test_slots_and_tags_are_the_same_in_a_run_of_many_sentences(model):
    def predict_rows(sentences):
        ids, cases = model.encode_forms(sentences)
        predictions = model.predict_slots(ids, cases)
        inputs = build_tagger_inputs(model.tables, ids, cases, predictions, np.zeros(0, EDIT_DTYPE))
        tags = model.tagger.predict_tags(ids, cloze_inputs=inputs)
        return np.column_stack((inputs, tags, predictions.swap_ratios))[ids != BOUNDARY_ID]

    rng = random.Random(0)
    words = [*" ".join(SENTENCES).split(), "“", "-", "xqzt", "<num>"]
    sentences = sorted((rng.choices(words, k=rng.randint(2, 40)) for _ in range(80)), key=len)
    expected = np.concatenate([predict_rows([sentence]) for sentence in sentences])
    assert np.array_equal(predict_rows(sentences), expected)


def test_an_unchecked_sentence_is_not_scored(model):
    assert find_edits(model, SENTENCES[0], is_checked=False) == []


def test_each_error_of_a_very_long_sentence_is_found_once(model):
    clause = "the password can be change at any time , and"
    edits = find_edits(model, " ".join([clause] * 100))
    indices = [edit.token_index for edit in edits if edit.replacement == "changed"]
    assert indices == list(range(5, 1000, 10))


def test_edits_of_random_text_stay_inside_their_sentence(model):
    rng = random.Random(0)
    words = [*" ".join(SENTENCES).split(), "\n", "\n", "“", "-", "xqzt", "42", "é"]
    mask = " ".join(rng.choices(words, k=3000))
    tokens = tokenize_mask(mask)
    edits = find_edits(model, mask)
    assert len({edit.edit_type for edit in edits}) > 5
    assert all(tokens.forms[edit.token_index : edit.token_index + max(1, edit.removed_count)].all() for edit in edits)


@pytest.mark.parametrize("mask", ["", "Word", "\n\n", ". .", "Two words"])
def test_short_text_has_no_confident_edit(model, mask):
    assert [edit for edit in find_edits(model, mask) if edit.log_odds > 5] == []


def test_the_files_fit_the_budget():
    assert sum(path.stat().st_size for path in (MODELS / "grammar").iterdir()) <= 15_000_000


def test_the_runtime_is_imported_on_first_use_only():
    program = "import sys, ngram_ls.proofreading.proofreader; sys.exit('onnxruntime' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], cwd=MODELS.parent).returncode == 0


def test_second_pass_skips_an_edit_where_the_tagger_sees_no_error():
    edits = np.zeros(4, EDIT_DTYPE)
    edits["token_index"] = 0, 1, 1, 0
    edits["edit_type"] = EditType.TYPO, EditType.TYPO, EditType.MISSING_WORD, EditType.SWAP
    probabilities = np.zeros((2, len(TAGS)), np.float32)
    probabilities[:, (0, len(GAP_TAGS))] = 1
    probabilities[1, len(GAP_TAGS)] = 0.5
    assert mark_plausible_edits(edits, probabilities).tolist() == [False, True, False, True]
