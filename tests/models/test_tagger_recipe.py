import random
from collections import Counter

import pytest

from models.recipe.tagger.alignment import BOUNDARY, Aligner
from models.recipe.tagger.injection import ErrorChannel
from models.recipe.tagger.texts import (
    ERROR_MARKER,
    TextPair,
    read_model_written_lines,
    select_mined_pairs,
    tokenize_text,
)
from ngram_ls.grammar.edits import EditType
from ngram_ls.grammar.model import load_grammar_model
from ngram_ls.grammar.tags import GAP_TAGS, OTHER, WORD_TAGS, Action, Tag
from ngram_ls.text.symbol_table import SymbolTable

COMMA = Tag(Action.INSERT, ",")


@pytest.fixture(scope="module")
def aligner():
    return Aligner(load_grammar_model().tables)


def parse_pair(marked_text):
    return TextPair(*(tokenize_text(ERROR_MARKER.sub(group, marked_text), SymbolTable()) for group in (r"\1", r"\2")))


def list_tags(aligner, pair):
    return [
        (form, tags[tag_id])
        for example in aligner.build_examples(*pair)
        for form, *tag_ids in zip(*example, strict=True)
        for tags, tag_id in zip((GAP_TAGS, WORD_TAGS), tag_ids, strict=True)
        if tag_id
    ]


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("Nothing is wrong. Really.", []),
        ("{However|However,} we left.", [("we", COMMA)]),
        ("It was {late, we|late. We} left.", [(",", Tag(Action.REPLACE, "."))]),
        ("It was {late we|late. We} left.", [("we", Tag(Action.INSERT, "."))]),
        ("{The nature|Nature} is kind.", [("The", Tag(Action.DELETE))]),
        ("She ate {|an} apple.", [("apple", Tag(Action.INSERT, "a"))]),
        ("My {parents|parents'} house burned.", [("parents", Tag(Action.CHANGE_SUFFIX, "s'", "s"))]),
        ("We speak {english|English}.", [("english", Tag(Action.CAPITALIZE))]),
        ("I left {with out|without} it.", [("with", Tag(Action.JOIN))]),
        ("It is {wierd|weird}.", [("wierd", OTHER)]),
        (
            "She {go|went to} school.",
            [("go", Tag(Action.INFLECT, edit_type=EditType.VERB_FORM)), ("school", Tag(Action.INSERT, "to"))],
        ),
    ],
)
def test_alignment_gives_the_minimal_tags(aligner, marked_text, expected):
    assert list_tags(aligner, parse_pair(marked_text)) == expected


def test_alignment_covers_both_texts(aligner):
    for line in random.Random(0).sample(read_model_written_lines("essays/*.txt"), 60):
        pair = parse_pair(line)
        steps = list(aligner.align_tokens(*pair))
        assert [form for step in steps for form in step.written] == pair.written
        corrected = [step.corrected for step in steps if step.corrected not in ("", BOUNDARY)]
        assert corrected == [form for form in pair.corrected if form != BOUNDARY]


def test_injection_follows_the_rates_of_each_context(aligner):
    pairs = [parse_pair("{However|However,} we sell it, as you do.")] * 300
    pairs += [parse_pair("However, we sell it, as you do.")] * 300
    channel = ErrorChannel(pairs, load_grammar_model().tables, aligner)
    rng = random.Random(0)
    text = pairs[0].corrected
    counts = Counter(tag for _ in range(600) for tag in list_tags(aligner, (channel.inject_errors(text, 1, rng), text)))
    assert counts["we", COMMA] == pytest.approx(300, abs=40)
    assert counts["as", COMMA] < 10


def test_mining_keeps_corrections_and_drops_rewordings(aligner):
    correction = "The jobs runs every night at two.", "The jobs run every night at two."
    rewording = "The jobs run every night at two.", "The jobs start every night at two."
    pairs = select_mined_pairs([correction, rewording, correction], SymbolTable(), aligner)
    assert [pair.written[:3] for pair in pairs] == [["The", "jobs", "runs"]]
