import gc
import random
import weakref
from itertools import pairwise

import pytest

from ngram_ls.adaptation.weights import load_weights
from ngram_ls.bundled import get_bundled_path
from ngram_ls.proofreading.checker import Detection, ErrorType, PassageChecker, TokenEdit
from ngram_ls.proofreading.findings import CheckOptions
from ngram_ls.text.document import Document
from ngram_ls.text.formats import FORMATS

COMMENTS = {
    "markdown": "<!-- {} -->",
    "latex": "% {}",
    "rst": ".. {}\n",
    "typst": "// {}",
    "asciidoc": "// {}",
    "org": "# {}",
    "text": "{}",
}
FIRST = "They sailed around the wrold."
SECOND = "We took the trian to London."


@pytest.mark.parametrize("format", COMMENTS)
def test_comments_switch_checking_off(find_errors, format):
    def format_directive(directive):
        return COMMENTS[format].format(f"ngram-ls: {directive}")

    assert find_errors(f"{format_directive('ignore-next-line')}\n{FIRST}\n\n{SECOND}", format=format) == ["trian"]
    assert find_errors(
        f"{format_directive('off')}\n\n{FIRST}\n\n{format_directive('on')}\n\n{SECOND}", format=format
    ) == ["trian"]
    assert find_errors(f"{FIRST}\n\n{format_directive('off')}\n\n{SECOND}", format=format) == ["wrold"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_ignore_line_covers_its_own_line(find_errors, line_end):
    assert find_errors(line_end.join([SECOND, f"{FIRST} <!-- ngram-ls: ignore-line -->", SECOND])) == ["trian"] * 2


def test_a_directive_quoted_in_code_does_nothing(find_errors):
    assert find_errors(f"Write `ngram-ls: off` there. {FIRST}") == ["wrold"]


def test_a_findings_context_survives_edits_around_it(check_text):
    [before] = check_text(FIRST)
    [after] = check_text("Hello.\n\nLast year they *sailed* round the\nwrold. Yes.")
    assert before.context == after.context


def test_higher_sensitivity_only_adds_findings(check_text):
    rng = random.Random(0)
    words = (get_bundled_path("sample") / "02-routine.md").read_text(encoding="utf-8").split()
    source = " ".join(word[:-1] if rng.random() < 0.04 else word for word in words if rng.random() > 0.06)
    counts = [len(check_text(source, sensitivity=level)) for level in ("low", "normal", "high")]
    assert counts[0] <= counts[1] <= counts[2] > counts[0]


def test_findings_after_edits_equal_those_of_a_fresh_open(create_proofreader):
    rng = random.Random(0)
    words = " ".join(
        path.read_text(encoding="utf-8") for path in sorted(get_bundled_path("sample").glob("*.md"))
    ).split(" ")
    starts = [rng.randrange(len(words)) for _ in range(300)]
    source = " ".join(word for start in starts for word in words[start : start + 25])
    proofreader = create_proofreader({"book": source})
    document = Document.parse(source, FORMATS["markdown"], "book")
    for _ in range(12):
        offset = rng.randrange(len(document.source))
        document = document.apply_edit(
            offset, offset + rng.randrange(3), rng.choice(["", "e", " Maren ", ". "])
        ).reparse_document()
        findings = proofreader.check_document(document, CheckOptions())
    assert findings == create_proofreader({"book": source}).check_document(
        Document.parse(document.source, document.format, "book"), CheckOptions()
    )
    assert findings


@pytest.mark.parametrize("seed", range(5))
def test_any_text_gives_findings_and_fixes_inside_it(check_text, seed):
    rng = random.Random(seed)
    fragments = [
        "the",
        "a",
        "an",
        "teh",
        "Wrold",
        "'s",
        "é",
        "İ",
        "ß",
        "你",
        "x" * 60,
        "**",
        "`",
        "&amp;",
        "-",
        ".",
        "\n\n",
    ]
    for size in (0, 1, 2, 5, 300):
        source = "".join(rng.choice(fragments) + rng.choice(["", " ", " "]) for _ in range(size))
        findings = check_text(source, sensitivity="high")
        assert all(
            0 <= span.start <= span.end <= len(source) for finding in findings for span in (finding, *finding.fixes)
        )
        assert all(earlier.end <= later.start for earlier, later in pairwise(findings))


class SentenceCaseChecker(PassageChecker):
    error_types = (ErrorType("wrong-word", "Write “{fix}”.", threshold=1.0),)
    call_count = 0

    def analyze_passages(self, features, scorer, languages):
        self.call_count += 1
        edit = TokenEdit(1, 1, (features.tokens.get_form(1).capitalize(),), is_verbatim=True)
        return [[Detection(self.error_types[0], 0.5, (edit,), 1, 1)]]


def test_a_checker_brings_its_message_and_threshold_and_is_cached(create_proofreader):
    proofreader = create_proofreader()
    checker = SentenceCaseChecker()
    proofreader.registry.fast_checkers.append(checker)
    document = Document.parse("we went home", FORMATS["markdown"])
    assert proofreader.check_document(document, CheckOptions("high", disabled_codes=frozenset({"wrong-word"}))) == []
    assert checker.call_count == 0
    assert proofreader.check_document(document, CheckOptions()) == []
    [finding] = proofreader.check_document(document, CheckOptions("high"))
    assert (finding.code, finding.message, finding.fixes[0].text) == ("wrong-word", "Write “We”.", "We")
    assert checker.call_count == 1


def test_cached_results_do_not_keep_a_document_alive(create_proofreader):
    proofreader = create_proofreader()
    document = Document.parse(FIRST, FORMATS["markdown"])
    assert proofreader.check_document(document, CheckOptions())
    table = weakref.ref(document.tokens.table)
    del document
    gc.collect()
    assert table() is None


@pytest.mark.parametrize("name", ["log_length", "unused_feature"])
def test_a_missing_or_unknown_weight_raises(check_text, monkeypatch, name):
    weights = dict(load_weights("proofreading")["non_word"])
    if weights.pop(name, None) is None:
        weights[name] = 1.0
    monkeypatch.setitem(load_weights("proofreading"), "non_word", weights)
    with pytest.raises(ValueError, match=name):
        check_text(FIRST)
