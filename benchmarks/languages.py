"""Inject typos into a writer's documents in another language, and compare the findings with plain Hunspell's.

One word in about a hundred gets one random edit, which may make another correct word. A finding on a document as
published is a false alarm. Hunspell gets the same prose tokens, and the same allowance for hyphens and abbreviations.
"""

import argparse
import json
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ngram_ls.adaptation.passage_cache import PassageCache
from ngram_ls.proofreading.findings import CheckOptions
from ngram_ls.proofreading.paragraph_languages import look_up_tokens
from ngram_ls.proofreading.proofreader import Proofreader
from ngram_ls.spelling.dictionary_catalog import DictionaryCatalog
from ngram_ls.spelling.hunspell import HunspellDictionary
from ngram_ls.text.document import Document
from ngram_ls.text.symbol_table import TokenType
from scripts.fit_proofreading.samples import read_documents, train_model

TYPO_RATE = 0.01
MIN_WORD_LENGTH = 4
Findings = dict[int, Callable[[], str]]
"""By start offset, a function that returns the first fix."""


def inject_typo(word: str, letters: str, generator: random.Random) -> str:
    """Return `word` with a deletion, transposition, doubling, insertion or substitution, by one of `letters`."""
    index = generator.randrange(1, len(word) - 1)
    letter = generator.choice(letters)
    head = word[:index]
    tail = word[index:]
    edits = (tail[1:], tail[1] + tail[0] + tail[2:], tail[0] + tail, letter + tail, letter + tail[1:])
    return head + generator.choice([edit for edit in edits if edit != tail])


def inject_typos(document: Document, generator: random.Random, rate: float) -> tuple[Document, dict[int, str]]:
    """Return `document` with typos in a share `rate` of its words, and the intended word at the offset of each."""
    tokens = document.tokens
    source = document.source
    parts = []
    intended_words = {}
    offset = 0
    length = 0
    indices = np.flatnonzero(tokens.types == TokenType.WORD).tolist()
    letters = "".join(filter(str.isalpha, "".join(map(tokens.get_word, indices))))
    eligible_indices = [
        index
        for index in indices
        if len(form := tokens.get_form(index)) >= MIN_WORD_LENGTH and form.isalpha()
        if source[tokens.starts[index] : tokens.ends[index]] == form
    ]
    for index in sorted(generator.sample(eligible_indices, round(rate * len(indices)))):
        prefix = source[offset : tokens.starts[index]]
        typo = inject_typo(tokens.get_form(index), letters, generator)
        intended_words[length + len(prefix)] = tokens.get_form(index)
        parts += [prefix, typo]
        offset = int(tokens.ends[index])
        length = length + len(prefix) + len(typo)
    return Document.parse("".join(parts) + source[offset:], document.format, document.name), intended_words


def check_with_hunspell(dictionary: HunspellDictionary, document: Document) -> Findings:
    tokens = document.tokens
    indices = np.flatnonzero(tokens.types == TokenType.WORD)

    def get_first_fix(index: int) -> str:
        return (*dictionary.list_suggestions(tokens.get_form(index)), "")[0]

    flagged_indices = indices[~look_up_tokens(dictionary, tokens, indices)].tolist()
    return {int(tokens.starts[index]): partial(get_first_fix, index) for index in flagged_indices}


def measure_checker(check: Callable[[Document], Findings], documents: list[Document], args: argparse.Namespace) -> str:
    generator = random.Random(args.seed)
    counts = Counter()
    start = time.process_time()
    for document in documents:
        false_alarms = check(document)
        counts.update(words=int((document.tokens.types == TokenType.WORD).sum()), false=len(false_alarms))
        edited, intended_words = inject_typos(document, generator, args.rate)
        findings = check(edited)
        fixes = {offset: findings[offset]() for offset in intended_words if offset in findings}
        wrong_offsets = [offset for offset, word in intended_words.items() if fixes.get(offset) != word]
        counts.update(typos=len(intended_words), found=len(fixes), fixed=len(intended_words) - len(wrong_offsets))
        if args.show:
            print("false:", *_get_forms(document, list(false_alarms)))
            for offset, form in zip(wrong_offsets, _get_forms(edited, wrong_offsets), strict=True):
                print(f"{form} -> {intended_words[offset]}: {fixes.get(offset, 'missed')}")
    metrics = {
        "typos": counts["typos"],
        "found": 100 * counts["found"] / counts["typos"],
        "first_fix_right": 100 * counts["fixed"] / counts["typos"],
        "false_per_1000": 1000 * counts["false"] / counts["words"],
        "cpu_seconds": time.process_time() - start,
    }
    return json.dumps({name: round(value, 2) for name, value in metrics.items()})


def _get_forms(document: Document, offsets: list[int]) -> Iterator[str]:
    tokens = document.tokens
    return (tokens.get_form(tokens.find_first_token(offset + 1) - 1) for offset in offsets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("writer", type=Path, help="a directory that holds corpus/ and new/")
    parser.add_argument("--hunspell", metavar="LANGUAGE", help="also measure plain Hunspell, in this language")
    parser.add_argument("--cold", action="store_true", help="start from an empty workspace")
    parser.add_argument("--no-dictionary", action="store_true", help="use no Hunspell dictionary")
    parser.add_argument("--rate", type=float, default=TYPO_RATE, help="the share of words that get a typo")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="list the false alarms, misses and wrong fixes")
    args = parser.parse_args()
    documents = list(read_documents(args.writer / "new"))
    proofreader = Proofreader(PassageCache(train_model() if args.cold else train_model(args.writer / "corpus")))
    options = CheckOptions(
        disabled_codes=frozenset({"unlikely-phrase"}), language="en" if args.no_dictionary else "auto"
    )

    def check_with_proofreader(document: Document) -> Findings:
        findings = proofreader.check_document(document, options)
        return {finding.start: lambda fixes=finding.fixes: fixes[0].text if fixes else "" for finding in findings}

    print("ngram-ls", measure_checker(check_with_proofreader, documents, args))
    if args.hunspell:
        dictionary = DictionaryCatalog().find_dictionaries(args.hunspell)[0]
        args.show = False
        print("hunspell", measure_checker(lambda document: check_with_hunspell(dictionary, document), documents, args))


if __name__ == "__main__":
    main()
