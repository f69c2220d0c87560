import re

import pytest

from ngram_ls.adaptation.passage_cache import PassageCache
from ngram_ls.proofreading.checker import CheckerSet
from ngram_ls.proofreading.findings import CheckOptions
from ngram_ls.proofreading.proofreader import Proofreader
from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS

HINT_CODES = frozenset({"unlikely-phrase"})
CORRECTION = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")


@pytest.fixture
def create_proofreader(learn):
    return lambda workspace=None: Proofreader(PassageCache(learn(workspace or {})))


@pytest.fixture
def check_text(create_proofreader):
    def check_text(source, workspace=None, format="markdown", name=None, hints=True, grammar=True, **options):
        disabled_codes = (frozenset() if hints else HINT_CODES) | (set() if grammar else {"grammar"})
        options = CheckOptions(disabled_codes=disabled_codes, **options)
        document = Document.parse(source, FORMATS[format], name)
        return create_proofreader(workspace).check_document(document, options)

    return check_text


@pytest.fixture
def find_errors(check_text):
    """Return the source of each finding that is not a hint."""
    return lambda source, *arguments, **options: [
        source[finding.start : finding.end] for finding in check_text(source, *arguments, hints=False, **options)
    ]


@pytest.fixture
def apply_fixes(check_text):
    """Return the source after the first fix of each finding."""

    def apply_fixes(source, *arguments, **options):
        for finding in reversed(check_text(source, *arguments, **options)):
            fix = finding.fixes[0]
            source = source[: fix.start] + fix.text + source[fix.end :]
        return source

    return apply_fixes


@pytest.fixture
def check_alone(create_proofreader, checker_type):
    """Return the findings of one checker, whose class the test module's fixture `checker_type` gives."""

    def check_alone(source, workspace=None, format="markdown", **options):
        proofreader = create_proofreader(workspace)
        registry = proofreader.registry
        checkers = [checker for checker in registry.fast_checkers if isinstance(checker, checker_type)]
        registry.select_checkers = lambda _: CheckerSet(checkers, [])
        return proofreader.check_document(Document.parse(source, FORMATS[format]), CheckOptions(**options))

    return check_alone


@pytest.fixture
def assert_corrected(check_alone):
    """Assert that `check_alone` has one finding for the wrong side of `{wrong|right}`, whose fix gives the right."""

    def assert_corrected(example, **options):
        source = CORRECTION.sub(r"\1", example)
        [finding] = check_alone(source, **options)
        fix = finding.fixes[0]
        corrected = source[: fix.start] + fix.text + source[fix.end :]
        assert corrected == CORRECTION.sub(r"\2", example)
        assert check_alone(corrected, **options) == []

    return assert_corrected
