"""A naive modified Kneser-Ney model: the reference for the vectorized ones."""

from collections import Counter

import numpy as np

from ngram_ls.lm.counts import NgramCounts
from ngram_ls.lm.kneser_ney import KneserNey
from ngram_ls.lm.vocabulary import Vocabulary


def make_random_sentences(rng, count, words=25):
    return [[f"w{int(rng.paretovariate(0.7)) % words}" for _ in range(rng.randint(1, 8))] for _ in range(count)]


def encode_sentences(vocabulary, sentences):
    return np.array(
        [0, *(word_id for sentence in sentences for word_id in [*map(vocabulary.get_id, sentence), 0])], np.int32
    )


def train_model(sentences, order):
    vocabulary = Vocabulary.from_words(word for sentence in sentences for word in sentence)
    return KneserNey.from_counts(NgramCounts.from_ids(vocabulary, encode_sentences(vocabulary, sentences), order))


class NaiveKneserNey:
    def __init__(self, sentences, order):
        self.order = order
        raw = Counter()
        for sentence in sentences:
            padded = ("<s>", *sentence, "</s>")
            for end in range(2, len(padded) + 1):
                raw.update(padded[start:end] for start in range(max(0, end - order), end))
        predecessors = Counter(ngram[1:] for ngram in raw)
        self.counts = {n: c if len(n) == order or n[0] == "<s>" else predecessors[n] for n, c in raw.items()}
        self.words = {word for sentence in sentences for word in sentence} | {"</s>", "<unk>"}

    def get_discounts(self, length):
        n = Counter(count for ngram, count in self.counts.items() if len(ngram) == length)
        if all(n[k] for k in (1, 2, 3, 4)):
            y = n[1] / (n[1] + 2 * n[2])
            discounts = [1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]]
            if min(discounts) > 0:
                return [0, *discounts]
        return [0, 0.5, 1, 1.5]

    def get_probability(self, word, context):
        context = tuple(context[max(0, len(context) - self.order + 1) :])
        lower = self.get_probability(word, context[1:]) if context else 1 / len(self.words)
        successors = {ngram[-1]: count for ngram, count in self.counts.items() if ngram[:-1] == context}
        if not successors:
            return lower
        discounts = self.get_discounts(len(context) + 1)
        count = successors.get(word, 0)
        discounted_mass = sum(discounts[min(other, 3)] for other in successors.values())
        return (count - discounts[min(count, 3)] + discounted_mass * lower) / sum(successors.values())

    def score_sentences(self, sentences):
        padded = [["<s>", *(w if w in self.words else "<unk>" for w in sentence), "</s>"] for sentence in sentences]
        return [self.get_probability(words[index], words[:index]) for words in padded for index in range(1, len(words))]
