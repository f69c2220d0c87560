"""Fuzzes training, checking, fixing, completion and the revision tools, on documents of markup and faulty prose.

    python -m scripts.fuzz_engine --seconds 120

With `--scaling` it looks for repeated input whose cost grows faster than its length instead.
"""

import random
import sys
import time
from contextlib import suppress
from functools import partial

from ngram_ls import Document, Engine, NgramError
from ngram_ls.proofreading.autofix import apply_fixes, select_certain_fixes
from scripts.fuzz_formats import FRAGMENTS
from scripts.fuzzing import create_parser, run_cases, use_temporary_home

PHRASES = [
    *"""
    We did not recieve the letter.|He said, "it is a elderly man"|I look forward to meet you|a long term plan|the the
    However it rained , and we left|on the 22th of june|Mr Northcote met Mr. Northcott|Northcote|e-mail and email
    What did she want.|“Yes.” She said|'tis the dogs' (bowl|colour and color|very very suddenly|sister-in-law|web site
    Das ist ein schönes Haus mit Gartn|l'appartement est très beau|İstanbul ıslak|Это очень хорошо|cómpralo|col·lecció
    \\newcommand{\\Foo}{Apple}|a \\Foo kernel|a \\OpenCL's|\\gls{neural network}|k"onnen|`fmap` it|[[Ysolde Varrick]]
    #status/draft|@ann|aliases: [Yso, "V"]|The password is hunter2|ngram-ls: off|ngram-ls: ignore-line|cspell:words foo
    ﬁne|e\u0301|ß|ǅ|…|—|’|“|”|?!|_|I|don't|U.S.|e.g.|3.5|[sic]
    """.strip().replace("\n    ", "|").split("|"),
    *[". ", ", ", " "] * 4,
]  # fmt: skip
SUFFIXES = [".md", ".md", ".tex", ".txt", ".rst", ".org", ".adoc", ".typ", ".html", ".eml", ".ipynb", ".py", ".c"]
SETTINGS = {
    "extra-formats": ["source", "html", "mail"],
    "sensitivity": "high",
    "terms": {"web site": "website"},
    "severity": {"repetition": "hint"},
}
SHORT_LENGTH = 5_000
MAX_GROWTH = 8
"""Of the time, for 4 times the length."""


def generate_source(rng: random.Random) -> str:
    markup_share = rng.choice((0, 0.2, 0.6))
    parts = [rng.choice(FRAGMENTS if rng.random() < markup_share else PHRASES) for _ in range(rng.randint(0, 40))]
    source = "".join(part + rng.choice(("", " ", " ")) for part in parts) * rng.choice((1, 1, 3))
    return source.replace("\n", rng.choice(("\n", "\r\n")))


def check_findings(engine: Engine, document: Document) -> None:
    findings = engine.check(document)
    for finding in findings:
        assert 0 <= finding.start < finding.end <= len(document.source), (finding, document.source)
        for fix in finding.fixes:
            assert 0 <= fix.start <= fix.end <= len(document.source), (finding, document.source)
            assert document.source[fix.start : fix.end] != fix.text, (finding, document.source)
    apply_fixes(document.source, select_certain_fixes(document, findings))


def check_completions(engine: Engine, document: Document, offset: int) -> None:
    for suggestion in engine.complete(document, offset):
        assert 0 <= suggestion.start <= offset <= suggestion.end, (suggestion, offset, document.source)
        assert 0 <= suggestion.probability <= 1.001, (suggestion, offset, document.source)
    engine.ghost_text(document, offset)


def run_continuation_search(engine: Engine, document: Document, offset: int) -> None:
    search = engine.completer.create_continuation_search(document, offset)
    while not search.is_finished:
        search.begin_step()
        search.finish_step(None)
    engine.completer.format_continuations(document, offset, search.get_texts())


def run_revision_tools(engine: Engine, document: Document, offset: int) -> None:
    engine.find_references(document, offset)
    engine.explain_word(document, offset)
    engine.find_repetition(document)
    engine.find_unlikely_phrases(document)
    with suppress(NgramError):
        engine.search_phrase(document.source[offset : offset + 20] + " _", [document])


def run_case(engine: Engine, rng: random.Random) -> None:
    path = engine.root / f"Ysolde Varrick{rng.choice(SUFFIXES)}"
    source = generate_source(rng)
    path.write_bytes(source.encode(errors="replace") if rng.random() < 0.3 else b"")
    try:
        engine.learn()
        document = engine.open(source, rng.choice((path, path.with_stem("draft"))))
        check_findings(engine, document)
        for _ in range(4):
            offset = rng.randint(0, len(source))
            check_completions(engine, document, offset)
        run_continuation_search(engine, document, offset)
        run_revision_tools(engine, document, offset)
    finally:
        path.unlink()


def measure_seconds(engine: Engine, source: str, name: str) -> float:
    path = engine.root / name
    path.write_bytes(source.encode(errors="replace"))
    start_time = time.process_time()
    engine.learn()
    path.unlink()
    document = engine.open(source, path)
    check_findings(engine, document)
    check_completions(engine, document, len(source))
    engine.find_repetition(document)
    return time.process_time() - start_time


def run_scaling_case(engine: Engine, rng: random.Random) -> None:
    unit = "".join(
        rng.choice(rng.choice((FRAGMENTS, PHRASES))) + rng.choice(("", " ")) for _ in range(rng.randint(1, 3))
    )
    name = f"draft{rng.choice(SUFFIXES)}"
    prefix = rng.choice(("", "# ", "// ")) + rng.choice(("We did not recieve it. ", rng.choice(FRAGMENTS)))
    short_seconds, long_seconds = (
        measure_seconds(engine, prefix + unit * (length // len(unit)), name)
        for length in (SHORT_LENGTH, 4 * SHORT_LENGTH)
    )
    if long_seconds > max(0.2, MAX_GROWTH * short_seconds):
        print(
            f"{name}: {prefix!r} then {unit!r} repeated: {short_seconds:.2f} s, then {long_seconds:.2f} s", flush=True
        )


def main() -> int:
    parser = create_parser(__doc__)
    parser.add_argument("--scaling", action="store_true")
    arguments = parser.parse_args()
    with use_temporary_home() as home:
        (root := home / "workspace").mkdir()
        engine = Engine(root, settings=SETTINGS)
        case = partial(run_scaling_case if arguments.scaling else run_case, engine)
        return run_cases(case, arguments.seed, arguments.seconds)


if __name__ == "__main__":
    sys.exit(main())
