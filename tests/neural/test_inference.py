import math
import random

import numpy as np
import pytest

pytest.importorskip("ngram_ls.neural.worker", reason="the neural extra is not installed")

from ngram_ls.neural import cpu_budget
from ngram_ls.neural.context_cache import ContextCache, ContextLimits
from ngram_ls.neural.messages import PredictionRequest, Result
from ngram_ls.neural.prediction_session import PredictionSession
from ngram_ls.neural.transformer import KeyValueCache, PassInterrupted
from ngram_ls.neural.word_scores import WordScores
from ngram_ls.neural.worker import Scheduler
from tests.neural.tiny_model import compute_reference

TOLERANCE = 0.4
"""In nats, for the worst token. Quantization errs by up to about 0.2, and a wrong context by 0.7 or more."""
LIMITS = ContextLimits(
    max_context=120, eviction=20, short_context=20, long_context=80, min_context=60, max_pending=24, chunk=16
)


def draw_tokens(count, seed=0):
    return random.Random(seed).choices(range(1, 257), k=count)


def assert_matches_reference(log_probabilities, token_ids):
    np.testing.assert_allclose(log_probabilities, compute_reference(token_ids)[-1], atol=TOLERANCE)


def score_reference(token_ids, start=0):
    return sum(compute_reference(token_ids)[np.arange(len(token_ids)), token_ids][start:])


@pytest.fixture
def read_counts(model, monkeypatch):
    """The number of tokens in each call of `append_tokens`."""
    counts = []
    append_tokens = model[0].append_tokens

    def count_tokens(cache, token_ids, row_count):
        counts.append(len(token_ids))
        return append_tokens(cache, token_ids, row_count)

    monkeypatch.setattr(model[0], "append_tokens", count_tokens)
    return counts


@pytest.mark.parametrize("chunk_size", [1, 7, 40])
def test_graph_matches_reference(model, chunk_size):
    transformer = model[0]
    token_ids = draw_tokens(40)
    cache = KeyValueCache(transformer.config, 64)
    chunks = [token_ids[start : start + chunk_size] for start in range(0, 40, chunk_size)]
    rows = np.concatenate([transformer.append_tokens(cache, chunk, len(chunk)) for chunk in chunks])
    np.testing.assert_allclose(rows, compute_reference(token_ids)[1:], atol=TOLERANCE)
    assert np.abs(rows - compute_reference(token_ids)[1:]).mean() < 0.04
    np.testing.assert_allclose(np.exp(rows).sum(axis=1), 1, rtol=1e-4)


@pytest.mark.parametrize("context", [[], draw_tokens(5)])
def test_tree_nodes_attend_only_to_their_ancestors(model, context):
    transformer = model[0]
    cache = KeyValueCache(transformer.config, 32)
    transformer.append_tokens(cache, context)
    for paths in [(5,), (6,), (7,), (6, 8)], [(5, 9)], [(6, 8, 5), (7, 9), (5, 9, 9)]:
        for path, row in zip(paths, transformer.append_paths(cache, paths), strict=True):
            assert_matches_reference(row, [*context, *path])


def test_eviction_rotates_keys_to_their_new_positions(model):
    """The first layer's keys and values depend on the token and its position alone."""
    transformer = model[0]
    token_ids = draw_tokens(30)
    evicted = KeyValueCache(transformer.config, 32)
    expected = KeyValueCache(transformer.config, 32)
    transformer.append_tokens(evicted, token_ids)
    evicted.evict_oldest(11)
    transformer.append_tokens(expected, token_ids[11:])
    assert evicted.token_ids == expected.token_ids
    np.testing.assert_allclose(evicted.keys[0, ..., :20, :], expected.keys[0, ..., :20, :], atol=1e-4)
    np.testing.assert_allclose(evicted.values[0, ..., :20, :], expected.values[0, ..., :20, :], atol=1e-4)


def test_interrupted_pass_leaves_the_cache_usable(model):
    transformer = model[0]
    token_ids = draw_tokens(10)
    cache = KeyValueCache(transformer.config, 32)
    transformer.append_tokens(cache, token_ids[:6])
    transformer.set_interrupted(True)
    with pytest.raises(PassInterrupted):
        transformer.append_tokens(cache, [1, 2])
    transformer.set_interrupted(False)
    assert_matches_reference(transformer.append_tokens(cache, token_ids[6:])[0], token_ids)


def test_random_edits_give_the_distribution_of_the_cached_context(model):
    rng = random.Random(1)
    token_ids = []
    context_cache = ContextCache(model[0], LIMITS)
    for step in range(150):
        start = rng.choice([len(token_ids), rng.randint(0, len(token_ids))])
        token_ids[start : start + rng.choice([0, 1, 5])] = draw_tokens(rng.choice([0, 1, 6]), step)
        del token_ids[LIMITS.max_context :]
        context = token_ids[: rng.choice([len(token_ids), start])]
        allow_short = rng.random() < 0.8
        cache, row = context_cache.read_context(context, allow_short)
        assert cache.token_ids == context[len(context) - len(cache.token_ids) :]
        assert allow_short or not context_cache.is_short(cache, context)
        assert_matches_reference(row, cache.token_ids)


def test_typing_reads_each_token_once_while_the_window_slides(model, read_counts):
    context_cache = ContextCache(model[0], LIMITS)
    token_ids = draw_tokens(400)
    for end in range(2, 401, 2):
        cache, _ = context_cache.read_context(token_ids[max(0, end // 50 * 50 - 150) : end], allow_short=True)
        assert min(end, LIMITS.max_context - LIMITS.eviction) <= len(cache.token_ids) <= LIMITS.max_context
    assert sum(read_counts) == 400


def test_jump_answers_from_a_short_context_and_then_extends_it(model, read_counts):
    context_cache = ContextCache(model[0], LIMITS)
    token_ids = draw_tokens(300)
    cache, _ = context_cache.read_context(token_ids, allow_short=True)
    assert read_counts == [LIMITS.short_context] and context_cache.is_short(cache, token_ids)
    while not context_cache.extend_spare_cache(cache, token_ids):
        token_ids.append(7)
        assert context_cache.read_context(token_ids, allow_short=True)[0].token_ids[-20:] == token_ids[-20:]
    cache, row = context_cache.read_context(token_ids, allow_short=True)
    assert len(cache.token_ids) >= LIMITS.long_context and max(read_counts) == LIMITS.short_context
    assert_matches_reference(row, cache.token_ids)


def test_speculation_scores_the_word_after_the_prefix(model):
    session = PredictionSession(*model)
    tokenizer = model[1]
    session.set_context("the sea ")
    for prefix in [first + second for first in "abcdefghijkl" for second in ("x", "xyz", "ilight")]:  # Fills the tree.
        session.expand_tree(session.find_starts(" ", prefix, {prefix: 1.0}), 0.5)
        speculated = session.get_speculated_scores(f" {prefix}")
        assert speculated.context == f"the sea {prefix}"
        row = np.frombuffer(speculated.log_probabilities, np.float16)
        assert_matches_reference(row, tokenizer.encode_text(speculated.context))


def test_unlikely_word_gets_no_pass(model):
    session = PredictionSession(*model)
    session.set_context("the sea ")
    assert session.expand_tree(session.find_starts(" ", "r", {"rain": 0.4}), 0.5) is None
    scores = session.expand_tree(session.find_starts(" ", "r", {"rain": 0.6, "r": 0.01}), 0.5)
    assert list(scores.nodes) == [tuple(model[1].encode_text(" rain"))]


def test_context_that_is_in_the_tree_needs_no_pass(model, read_counts):
    session = PredictionSession(*model)
    session.set_context("the sea ")
    session.score_extensions([" of light", " rainy keeper", " rainy sea", " was"])
    scores = session.set_context("the sea rainy ")
    assert len(read_counts) == 1 and tuple(model[1].encode_text(" keeper")) in scores.nodes
    texts = ["", " keeper", " sea was", " light"]
    for text, row in zip(texts, session.score_extensions(texts), strict=True):
        assert_matches_reference(np.frombuffer(row, np.float16), model[1].encode_text(f"the sea rainy{text}"))


def test_slower_machine_reads_less_context():
    limits = ContextLimits()
    assert limits.scale_to_speed(0.001) == limits
    slow_limits = limits.scale_to_speed(0.0125)
    assert (slow_limits.short_context, slow_limits.long_context) == (16, 400)
    assert slow_limits.min_context < slow_limits.long_context
    assert limits.scale_to_speed(10).short_context > 0


@pytest.mark.parametrize("pass_seconds", [0.05, 0.2])
def test_cpu_time_is_bounded_by_the_typed_text(monkeypatch, pass_seconds):
    clock = [0.0]
    monkeypatch.setattr(cpu_budget.time, "thread_time", lambda: clock[0])
    budget = cpu_budget.CpuBudget()
    for length in range(1, 1001):
        budget.record_text_length(length)
        while budget.get_min_probability() < 1:
            with budget.charge_cpu_time():
                clock[0] += pass_seconds
    assert clock[0] == pytest.approx(1000 * cpu_budget.SECONDS_PER_CHARACTER, abs=1)


def test_form_score_covers_further_tokens_and_the_word_end(model):
    session = PredictionSession(*model)
    tokenizer = model[1]
    scores = WordScores.from_message(tokenizer, session.set_context("the sea "), None)
    assert scores.score_form(" ", "rainy").scored_path == tuple(tokenizer.encode_text(" rain"))
    message = session.expand_tree(session.find_starts(" ", "rain", {"rain": 1.0}), 0.5)
    scores = WordScores.from_message(tokenizer, message, scores)
    token_ids = tokenizer.encode_text("the sea rain")
    next_probabilities = np.exp(compute_reference(token_ids)[-1])
    end_probability = 1 - next_probabilities[tokenizer.word_continuation_ids].sum()
    start = len(token_ids) - 1
    expected = score_reference(token_ids, start) + math.log(end_probability)
    assert scores.score_form(" ", "rain").log_probability == pytest.approx(expected, abs=TOLERANCE)
    form = "rain" + max("abcdefghij", key=lambda letter: next_probabilities[tokenizer.encode_text(letter)[0]])
    expected = score_reference(tokenizer.encode_text(f"the sea {form}"), start)
    assert scores.score_form(" ", form).log_probability == pytest.approx(expected, abs=TOLERANCE)


def test_special_token_names_are_ordinary_text(model):
    assert 0 not in model[1].encode_text("a <|endoftext|> b")


def test_latest_prediction_supersedes_earlier_ones(model):
    replies = []
    scheduler = Scheduler(*model, replies.append)
    scheduler.submit_request(PredictionRequest(1, "the light "))
    scheduler.submit_request(PredictionRequest(2, "the keeper "))
    scheduler.run_next_task()
    scheduler.run_next_task()
    assert (replies[0], replies[-1]) == (Result(1), Result(2))
    assert {reply.context for reply in replies[1:-1]} == {"the keeper"}


def test_new_context_interrupts_the_reading_of_a_long_one(model, monkeypatch):
    replies = []
    append_tokens = model[0].append_tokens
    scheduler = Scheduler(*model, replies.append)
    scheduler.submit_request(PredictionRequest(1, "the sea " * 200))
    scheduler.run_next_task()

    def submit_during_pass(*arguments):
        monkeypatch.setattr(model[0], "append_tokens", append_tokens)
        scheduler.submit_request(PredictionRequest(2, "the "))
        with pytest.raises(PassInterrupted):
            append_tokens(*arguments)
        raise PassInterrupted

    monkeypatch.setattr(model[0], "append_tokens", submit_during_pass)
    scheduler.run_next_task()
    replies.clear()
    scheduler.run_next_task()
    assert (replies[0].context, replies[-1]) == ("the", Result(2))


@pytest.mark.parametrize("period", [1, 7, 30])
def test_long_context_is_reached_in_repetitive_text(model, period):
    context_cache = ContextCache(model[0], LIMITS)
    token_ids = (draw_tokens(period) * 300)[:300]
    cache, _ = context_cache.read_context(token_ids, allow_short=True)
    assert any(context_cache.extend_spare_cache(cache, token_ids) for _ in range(10))
    assert not context_cache.is_short(context_cache.read_context(token_ids, allow_short=True)[0], token_ids)
