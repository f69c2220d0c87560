import lzma
import random

import numpy as np
import pytest

from ngram_ls.bundled import get_bundled_path
from ngram_ls.languages.orthography import Orthography
from ngram_ls.languages.profiles import load_profiles
from ngram_ls.languages.spanish import iterate_enclitic_hosts
from ngram_ls.languages.word_frequencies import (
    WordFrequencies,
    estimate_probabilities,
    load_frequencies,
    write_frequencies,
)


def test_completions_match_a_scan(tmp_path):
    generator = random.Random(0)
    forms = {"".join(generator.choices("aäb", k=generator.randint(1, 6))) for _ in range(400)}
    forms |= {form.capitalize() for form in sorted(forms)[::3]}
    probabilities = {form: generator.random() ** 4 for form in sorted(forms)}
    write_frequencies(tmp_path / "xx.xz", probabilities, Orthography("xx"))
    frequencies = WordFrequencies(lzma.decompress((tmp_path / "xx.xz").read_bytes()).decode(), Orthography("xx"))
    for prefix in ("", "ä", "ab", "bäa", "c"):
        completions = dict(frequencies.iterate_completions(prefix, 0.2))
        expected = {
            form: probability * (0.8 if form.islower() else 0.2)
            for form, probability in probabilities.items()
            if form.lower().startswith(prefix)
        }
        assert completions == pytest.approx(expected, rel=0.14)  # Half of a quantization step.
        assert list(completions.values()) == sorted(completions.values(), reverse=True)


@pytest.mark.parametrize(
    "path", sorted((get_bundled_path("models") / "frequencies").glob("*.xz")), ids=lambda path: path.stem
)
def test_a_bundled_model_is_of_its_language(path):
    frequencies = load_frequencies(path.stem)
    assert 0.8 < frequencies.probabilities.sum() < 1.05
    assert sum(map(frequencies.get_probability, load_profiles()[path.stem].function_words)) > 0.05
    words = random.Random(0).sample(frequencies.words, 200)
    hashed_probabilities = estimate_probabilities(words, np.zeros(len(words)), [path.stem])[1]
    assert hashed_probabilities == pytest.approx(list(map(frequencies.get_probability, words)), rel=1e-5, abs=3e-7)


@pytest.mark.parametrize(
    ("word", "host"),
    [
        ("cómpralo", "compra"),
        ("dímelo", "di"),
        ("hazlo", "haz"),
        ("cuéntamelo", "cuenta"),
        ("decírselo", "decir"),
        ("decirlo", "decir"),
        ("leyéndolo", "leyendo"),
        ("sentémonos", "sentemos"),
        ("envíalo", "envía"),
    ],
)
def test_spanish_enclitics(word, host):
    assert host in iterate_enclitic_hosts(word)


@pytest.mark.parametrize(
    ("word", "host"), [("cuentamelo", "cuenta"), ("cuentámelo", "cuenta"), ("decírlo", "decir"), ("dimelo", "di")]
)
def test_spanish_enclitics_need_the_right_accent(word, host):
    assert host not in iterate_enclitic_hosts(word)
