import pytest

from ngram_ls.adaptation.passage_cache import PassageCache
from ngram_ls.proofreading.findings import CheckOptions
from ngram_ls.proofreading.proofreader import Proofreader
from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS

HINT_CODES = frozenset({"unlikely-phrase"})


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
