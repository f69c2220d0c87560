import math
import random
import re

import pytest

from ngram_ls.adaptation.passage_cache import PassageCache
from ngram_ls.analysis.explanations import explain_fluency, explain_word, format_probability, get_heat_levels
from ngram_ls.analysis.perplexity import Fluency, PerplexitySample, compute_surprisal
from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS

WORDS = ["the", "old", "ship", "sailed", "harbour", "Zanthorpe", "we", "saw"]


def parse_markdown(source, name=None):
    return Document.parse(source, FORMATS["markdown"], name)


def generate_sentences(seed, count=30):
    rng = random.Random(seed)
    return "".join(" ".join(rng.choices(WORDS, k=rng.randint(1, 6))) + ".\n\n" for _ in range(count))


def test_ngram_counts_equal_a_regex_search_of_the_other_documents(learn):
    documents = {f"{seed}.md": generate_sentences(seed) for seed in range(4)}
    model = learn(documents)
    source = documents.pop("0.md")
    document = parse_markdown(source, "0.md")
    others = "".join(documents.values())
    for word in re.finditer(r"\w+", source):
        explanation = explain_word(PassageCache(model), document, word.start())
        assert explanation.ngram_counts[0][0] == word[0]
        for phrase, count in explanation.ngram_counts:
            assert source[: word.end()].endswith(phrase)
            assert count == len(re.findall(rf"(?=\b{phrase}\b)", others))


def test_the_hover_agrees_with_the_heat_map(learn):
    model = learn({"a.md": generate_sentences(1)})
    document = parse_markdown("We saw the old xqzzy ship.")
    surprisal = compute_surprisal(PassageCache(model), document)
    for index in range(6):
        explanation = explain_word(PassageCache(model), document, int(surprisal.tokens.ends[index]))
        assert (
            explanation.bits
            == pytest.approx(surprisal.bits[index])
            == pytest.approx(-math.log2(explanation.probability))
        )
        assert explanation.is_unknown == (explanation.word == "xqzzy")
    assert get_heat_levels(surprisal)[[2, 4, 6, 7]].tolist() == [0, 4, 0, 0]


def test_alternatives_have_the_probability_of_substituting_them(learn):
    model = learn({"a.md": generate_sentences(1)})
    explanation = explain_word(PassageCache(model), parse_markdown("Go. We saw marmalade"), 12)
    probabilities = [probability for _, probability in explanation.alternatives]
    assert len(probabilities) == 5
    assert sorted([*probabilities, explanation.probability], reverse=True) == [*probabilities, explanation.probability]
    for word, probability in explanation.alternatives:
        assert explain_word(PassageCache(model), parse_markdown(f"Go. We saw {word}"), 11).probability == pytest.approx(
            probability, rel=1e-4
        )


@pytest.mark.parametrize(("source", "offset"), [("", 0), ("One  two", 4), ("See `code`", 7), ("In 1984", 5)])
def test_only_words_are_explained(learn, source, offset):
    assert explain_word(PassageCache(learn({})), parse_markdown(source), offset) is None


def test_explanation_compares_the_perplexity_with_the_sample(learn):
    model = learn({f"{seed}.md": generate_sentences(seed) for seed in range(12)})
    references = PerplexitySample(model).get_perplexities(None)

    def explain_perplexity(perplexity, words=200):
        return explain_fluency(Fluency(perplexity, words, words, words // 20), references)

    assert "choosing among 1,234 equally likely words" in explain_perplexity(1234.4)
    assert "among over a million equally" in explain_perplexity(2e26)
    assert "5.0% of the words are unknown" in explain_perplexity(100)
    assert "less predictable than usual" in explain_perplexity(2 * references[-1])
    assert "more predictable than 92% of those" in explain_perplexity((references[0] + references[1]) / 2)
    assert "about as predictable" in explain_perplexity(references[6])
    assert "so few words" in explain_perplexity(100, words=5)
    assert "too little" in explain_fluency(Fluency(100, 200, 200, 0), [])
    assert "no prose" in explain_perplexity(None, words=0)


def test_probability_formatting():
    formatted = [format_probability(probability) for probability in (1, 0.344, 0.0123, 0.000_012_3, 0)]
    assert formatted == ["100%", "34%", "1.2%", "1 in 81,000", "under 1 in a billion"]
