import random

import pytest

from ngram_ls.languages.token_patterns import PatternMatcher, parse_pattern, split_element
from ngram_ls.text.tokens import tokenize_mask


def list_atoms(form):
    return [form, "LONG"] if len(form) > 1 else [form]


def match_naively(patterns, tokens):
    def accepts_form(element, form):
        included, excluded = split_element(element)
        atoms = {"", *list_atoms(form)}
        return not atoms.isdisjoint(included) and atoms.isdisjoint(excluded)

    forms = [tokens.get_form(index) for index in range(len(tokens))]
    return [
        (start, index)
        for start in range(len(forms))
        for index, pattern in enumerate(patterns)
        if all(map(accepts_form, pattern.elements, forms[start:] + ["</s>"] * len(pattern.elements)))
    ]


def test_matches_equal_those_of_a_naive_search():
    rng = random.Random(0)
    elements = ["a", "b", "c", "a|b", "LONG", "LONG~cc", "~a", "~LONG|b", "</s>", "cc"]
    lines = [f"{rng.choice(elements)}? [{' '.join(rng.choices(elements, k=rng.randint(1, 4)))} > x]" for _ in range(90)]
    patterns = [pattern for line in lines for pattern in parse_pattern(line)]
    tokens = tokenize_mask(" ".join(rng.choices(["a", "b", "c", "cc", "dd", "\n"], k=80)))
    expected = match_naively(patterns, tokens)
    assert list(PatternMatcher(patterns, list_atoms).find_matches(tokens)) == expected
    assert len(expected) > 100


def test_optional_elements_move_the_wrong_span():
    patterns = list(parse_pattern("a b? [c > d / e f] .|?"))
    assert [(pattern.elements, pattern.wrong_positions.start) for pattern in patterns] == [
        (("a", "c", ".|?"), 1),
        (("a", "b", "c", ".|?"), 2),
    ]
    assert patterns[0].replacements == ("d", "e f")


def test_a_malformed_line_is_named():
    with pytest.raises(ValueError, match="sneak peak > peek"):
        list(parse_pattern("sneak peak > peek"))
