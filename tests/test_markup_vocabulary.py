"""Macros, inline code, links, tags and the names of notes, as completions and in checks."""

import random

import pytest

from ngram_ls import Engine
from ngram_ls.text.declarations import find_aliases

NOUNS = ("report", "plan", "budget", "meeting")
DEFINITIONS = (
    "\\newcommand{\\SkelCL}{SkelCL\\xspace}\n\\def\\ocl{{\\small OpenCL}}\n\\newcommand\\RealSet{\\mathbb{R}}\n"
)


def write_documents(term, suffix):
    return {
        f"{noun}{suffix}": f"We discussed {term} in the {noun}.\n\nThe {noun} depends on {term} and on us.\n"
        for noun in NOUNS
    }


@pytest.fixture
def create_engine(tmp_path, write):
    return lambda files: Engine.around(write(tmp_path, {"ngram-ls.toml": "", **files}))


def complete_line(engine, text, name):
    """Return the line that each suggestion at "|", or else at the end of `text`, gives."""
    before, _, after = text.partition("|")
    source = before + after
    suggestions = engine.complete(engine.open(source, engine.root / name), len(before))
    return [source[: suggestion.start] + suggestion.text + source[suggestion.end :] for suggestion in suggestions]


def get_ghost_text(engine, text, name):
    return engine.ghost_text(engine.open(text, engine.root / name))


@pytest.mark.parametrize(
    ("term", "suffix", "typed_texts"),
    [
        ("\\SkelCL", ".tex", ["", "Ske", "ske", "\\Ske"]),
        ("\\SkelCL{}", ".tex", ["Ske", "\\Sk"]),
        ("\\ocl", ".tex", ["oc", "OpenC", "\\oc"]),
        ("\\gls{neural network}", ".tex", ["neur", "\\gl", "\\gls{neural n", "\\gls{ne|}"]),
        ("\\acs{gpu}", ".tex", ["gp", "\\acs{|}"]),
        ("`cargo_toml`", ".md", ["", "carg", "`ca", "`ca|`"]),
        ("[[Old Mill]]", ".md", ["Old", "[[ol", "[[Old M|]]"]),
        ("#status/draft", ".md", ["#sta", "#status/"]),
        ("@ann-lee", ".md", ["@a"]),
        ("``asyncio``", ".rst", ["asyn", "``as"]),
        (":class:`Path`", ".rst", [":class:`P"]),
        ("~org-agenda~", ".org", ["~or"]),
    ],
)
def test_a_term_is_inserted_as_the_writer_spells_it(create_engine, term, suffix, typed_texts):
    engine = create_engine({"main.tex": DEFINITIONS, **write_documents(term, suffix)})
    for typed in typed_texts:
        assert complete_line(engine, f"We discussed {typed}", f"new{suffix}")[:1] == [f"We discussed {term}"], typed


def test_terms_are_ranked_in_context(create_engine):
    engine = create_engine(
        {f"{noun}.tex": f"A {noun} runs on \\GPU now. It was made by \\GNU for a {noun}." for noun in NOUNS}
    )
    assert complete_line(engine, "It runs on \\G", "new.tex")[0] == "It runs on \\GPU"
    assert complete_line(engine, "It was made by \\G", "new.tex")[0] == "It was made by \\GNU"


def test_a_term_of_the_open_document_is_offered():
    engine = Engine(None)
    text = "We call `fmap_all` first, and then `fm"
    assert [suggestion.text for suggestion in engine.complete(engine.open(text, "a.md"))] == ["`fmap_all`"]
    assert engine.ghost_text(engine.open(text, "a.md")) == "ap_all`"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("We discussed Ske", "new.md"),
        ("We discussed $x + \\Ske", "new.tex"),
        ("% We discussed \\Ske", "new.tex"),
        ("\\begin{verbatim}\nWe discussed \\Ske|\n\\end{verbatim}", "new.tex"),
        ("We discussed \\cite{Ske", "new.tex"),
        ("We discussed \\ref{Ske", "new.tex"),
        ("\\FloatB", "new.tex"),
    ],
)
def test_no_term_is_offered_where_it_does_not_belong(create_engine, text, name):
    files = write_documents("\\SkelCL", ".tex") | {"a.tex": "See \\cite{SkelCL} or \\ref{SkelCL}.\n\n\\FloatBarrier\n"}
    lines = complete_line(create_engine(files), text, name)
    assert not [line for line in lines if "SkelCL" in line or "Barrier" in line]


def test_note_titles_and_aliases_are_names(create_engine):
    note = "---\r\naliases:\r\n  - Queen Widnow\r\n  - /old/url\r\n---\r\nShe was born in the north.\r\n"
    other_note = '---\raliases: ["Mill, The", Thrum]\r---\r'
    engine = create_engine({"People/Ysolde Varrick.md": note, "old mill.md": other_note})
    for typed, expected in [
        ("Yso", "Ysolde Varrick"),
        ("[[yso", "[[Ysolde Varrick]]"),
        ("[[Que", "[[Queen Widnow]]"),
        ("[[Mil", "[[Mill, The]]"),
        ("[[Thr", "[[Thrum]]"),
        ("[[old", "[[old mill]]"),
    ]:
        assert complete_line(engine, f"We met {typed}", "new.md")[:1] == [f"We met {expected}"]
        assert get_ghost_text(engine, f"We met {typed}", "new.md") == ""
    assert complete_line(engine, "We met [[/", "new.md") == []
    assert not [line for line in complete_line(engine, "We met old", "new.md") if "[[" in line]
    findings = engine.check(engine.open("Widnow looked out of the widnow.", engine.root / "new.md"))
    assert [finding.text for finding in findings if finding.code == "spelling"] == ["widnow"]


def test_unclosed_front_matter_is_read_in_linear_time():
    assert find_aliases("---" + "\n" * 1_000_000 + "aliases: [Thrum]") == []
    assert find_aliases("--- \n\naliases: [Thrum]\n---") == ["Thrum"]


def test_a_term_of_one_other_document_needs_its_first_letters(create_engine):
    engine = create_engine({"journal.md": "".join(f"On day {day} we discussed #divorce again.\n" for day in "abcdef")})
    for typed in ("", "#"):
        assert "divorce" not in "".join(complete_line(engine, f"Then we discussed {typed}", "post.md"))
    assert complete_line(engine, "Then we discussed #d", "post.md") == ["Then we discussed #divorce"]
    assert [get_ghost_text(engine, f"Then we discussed {typed}", "post.md") for typed in ("", "#d")] == ["", ""]


@pytest.mark.parametrize(
    ("name", "text", "typed"),
    [
        ("a.md", "The wifi password is `Tangerinehorse` at home.", "`Tan"),
        ("a.md", "Password: @Tangerinehorse", "@Tan"),
        ("a.md", "Log in with `Tangerine4horse71` today.", "`Tan"),
        ("a.md", "Set `KEY=Tangerinehorse` first.", "`KEY"),
        ("a.tex", "The password is \\texttt{Tangerinehorse} at home.", "\\texttt{Tan"),
        ("a.tex", "\\newcommand{\\password}{Tangerinehorse}", "Tan"),
        ("private/Tangerinehorse.md", "We saw #Tangerinehorse there.", "[[Tan"),
    ],
)
def test_secrets_and_excluded_files_are_not_learned(create_engine, name, text, typed):
    engine = create_engine({"ngram-ls.toml": 'exclude = ["private/"]', name: text, "b.md": "Hello there."})
    new_name = "new" + name[name.index(".") :]
    for before in ("", f"{text}\n\n" if "/" not in name else ""):
        lines = complete_line(engine, f"{before}We saw {typed}", new_name)
        assert not [line for line in lines if "horse" in line.removeprefix(before)]
    assert not [path for path in engine.cache_directory.iterdir() if path.is_file() and b"horse" in path.read_bytes()]


def test_a_deleted_note_and_a_blocked_word_are_not_offered(create_engine):
    engine = create_engine({"Ysolde.md": "---\nalias: Varrick\n---\nA note.", **write_documents("#draft", ".md")})
    assert complete_line(engine, "See [[Var", "new.md") == ["See [[Varrick]]"]
    (engine.root / "Ysolde.md").unlink()
    engine.never_suggest("draft")
    engine.learn()
    assert [complete_line(engine, f"See {typed}", "new.md") for typed in ("[[Var", "[[Yso", "#dr")] == [[], [], []]


def test_a_complete_term_may_end_the_line(create_engine):
    engine = create_engine(write_documents("#status or #status/draft or #urgent", ".md"))
    complete, incomplete = (
        engine.get_word_end_probability(engine.open(f"See {typed}", "a.md")) for typed in ("#status", "#urg")
    )
    assert complete > 0.3 > 0.02 > incomplete


def test_completions_after_edits_equal_those_of_a_fresh_open(create_engine):
    files = write_documents("`alpha`", ".md")
    engine = create_engine(files)
    rng = random.Random(1)
    document = engine.open("We discussed `alpine` and #almond here.\n\nWe discussed al", engine.root / "new.md")
    for _ in range(40):
        start = rng.randrange(len(document.source) - 16)
        document = document.apply_edit(start, start + rng.randrange(2), rng.choice(["a", "l", " ", "`also` ", ""]))
        fresh_engine = engine if rng.random() < 0.8 else create_engine(files)
        assert engine.complete(document) == fresh_engine.complete(
            fresh_engine.open(document.source, engine.root / "new.md")
        )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We wrote a \\ocl kernel.", ["an"]),
        ("We wrote an \\GitHub{} action.", ["a"]),
        ("\\newcommand{\\lib}{OpenGL}\nWe wrote a \\lib kernel.", ["an"]),
        ("We wrote a \\OpenMP kernel.", ["an"]),
        ("We wrote an \\ocl kernel, a \\SkelCL kernel and an \\RealSet module.", []),
        ("\\newcommand{\\ocl}{Vulkan}\nWe wrote a \\ocl kernel.", []),
        ("\\newcommand{\\lib}{widnow}\n\\lib is what we saw out of the \\lib.", []),
        ("We wrote a \\unknown kernel.", []),
    ],
)
def test_a_macro_is_checked_as_its_word(create_engine, text, expected):
    engine = create_engine({"main.tex": DEFINITIONS})
    findings = engine.check(engine.open(text, engine.root / "new.tex"))
    assert [finding.fixes[0].text for finding in findings] == expected
