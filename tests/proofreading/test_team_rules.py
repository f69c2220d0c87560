"""Terminology, consistency, strict spelling, ignored text and certain fixes."""

import pytest

from ngram_ls import Engine
from ngram_ls.proofreading.autofix import apply_fixes, select_certain_fixes
from ngram_ls.proofreading.fixes import get_visible_text

TERMS = {"web site": "website", "e-mail": "email", "simply": False, "k8s": "Kubernetes", "US": "United States"}
TERMS |= {"Python 2": "Python 3", "repo": "git repo", "javascript": "JavaScript"}


def get_corrections(engine, text, code, path="a.md"):
    findings = engine.check(engine.open(text, path))
    return [
        (finding.text, finding.fixes[0].text if finding.fixes else None) for finding in findings if finding.code == code
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Our web site is up.", [("web site", "website")]),
        ("Web\nsite owners like the web site's logo.", [("Web site", "Website"), ("web site's", "website's")]),
        ("Send an e-mail, or simply call.", [("e-mail", "email"), ("simply", None)]),
        ("We run k8s, not k9s or `k8s`.", [("k8s", "Kubernetes")]),
        ("Tell us about the US.", [("US", "United States")]),
        ("Use Python 2, then Python 3.", [("Python 2", "Python 3")]),
        ("A git repo is a repo.", [("repo", "git repo")]),
        ("We like JavaScript, not Javascript.", [("Javascript", "JavaScript")]),
        ("It is on the web. Site owners agree.", []),
    ],
)
def test_terms(text, expected):
    assert get_corrections(Engine(None, settings={"terms": TERMS}), text, "terminology") == expected


def test_terms_are_found_in_every_passage():
    text = "".join(f"Part {word} of our web site is ready for review today.\n\n" for word in ["one", "two"] * 700)
    engine = Engine(None, settings={"terms": TERMS})
    findings = [finding for finding in engine.check(engine.open(text)) if finding.code == "terminology"]
    assert [text[finding.start : finding.end] for finding in findings] == ["web site"] * 1400


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is on Github, or github.", [("Github", "GitHub"), ("github", "GitHub")]),
        ("We read Github’s and pytorch's terms.", [("Github’s", "GitHub’s"), ("pytorch's", "PyTorch's")]),
        ("GITHUB, GitHub, github.com, `github` and github-actions are right.", []),
        ("Go on, we go there. It is fine.", []),
        ("Kubelet starts the kubelet.", []),
        ("Run Node.JS on Wi-fi with Oauth2.", [("Node.JS", "Node.js"), ("Wi-fi", "Wi-Fi"), ("Oauth2", "OAuth2")]),
        ("Run Node.js on Wi-Fi, or NODE.JS with OAuth3.", []),
    ],
)
def test_word_list_capitals(tmp_path, write, text, expected):
    words = "GitHub\nPyTorch\nGo\nIT\nKubelet\nkubelet\nNode.js\nWi-Fi\nOAuth2\n"
    engine = Engine(write(tmp_path, {".ngram-ls/words.txt": words}))
    assert get_corrections(engine, text, "terminology") == expected


@pytest.mark.parametrize(
    ("entry", "form", "workspace_form", "expected"),
    [
        ("Javascript", "JavaScript", "", []),
        ("Javascript", "JavaScript", "Javascript", []),
        ("Javascript", "javascript", "", []),
        ("Webhooks", "webhooks", "", []),
        ("Graphql", "GraphQL", "", []),
        ("TODO", "todo", "todo", []),
        ("Vexmoor", "vexmoor", "vexmoor", []),
        ("TODO", "todo", "", []),
        ("Vexmoor", "vexmoor", "", ["review"]),
        ("GitHub", "Github", "Github", ["review"]),
        ("GitHub", "Github", "", ["certain"]),
        ("VexMoor", "Vexmoor", "", ["certain"]),
        ("Vexmoor", "vexmoor", "Vexmoor", ["certain"]),
    ],
)
def test_listed_capitals_yield_to_usage(tmp_path, write, entry, form, workspace_form, expected):
    files = {f"{day}.md": f"We saw {workspace_form} on day {day}." for day in range(4)}
    engine = Engine.around(write(tmp_path, {".ngram-ls/words.txt": entry, **files}))
    findings = [
        finding for finding in engine.check(engine.open(f"We like our {form}.")) if finding.code == "terminology"
    ]
    assert ["certain" if finding.is_certain else "review" for finding in findings] == expected


@pytest.mark.parametrize(
    ("entries", "typo", "expected"),
    [
        ("Javascript", "javscript", "JavaScript"),
        ("VexMoor\nvexmoor", "vexmor", "VexMoor"),
        ("kubelet", "kublet", "kubelet"),
    ],
)
def test_a_correction_has_the_usual_capitals(tmp_path, write, entries, typo, expected):
    engine = Engine(write(tmp_path, {".ngram-ls/words.txt": entries}))
    assert get_corrections(engine, f"We like the {typo} here.", "spelling") == [(typo, expected)]


def test_completion_offers_no_term(tmp_path, write):
    source = "".join(f"{name} can simply visit our web site today.\n\n" for name in "ABCDEFGH")
    write(tmp_path, {"a.md": source, "b.md": source})
    for terms, is_offered in (({}, True), (TERMS, False)):
        engine = Engine(tmp_path, settings={"terms": terms, "ghost-text": "bold"})
        engine.learn()
        for text, word in (("You can simp", "simply"), ("Please visit our web si", "site")):
            document = engine.open(text)
            assert (word in [suggestion.text for suggestion in engine.complete(document)]) == is_offered
            assert (word in text + engine.ghost_text(document)) == is_offered
    assert "site" in [suggestion.text for suggestion in engine.complete(engine.open("Visit the building si"))]


@pytest.mark.parametrize(
    ("preferred", "other", "expected"),
    [
        ("color", "colour", "color"),
        ("organisation", "organization", "organisation"),
        ("email", "e-mail", "email"),
        ("e-mail", "email", "e-mail"),
        ("JavaScript", "Javascript", "JavaScript"),
        ("JSON", "Json", "JSON"),
        ("color", "flavour", "flavor"),
        ("recover", "re-cover", None),
    ],
)
def test_consistency(tmp_path, write, preferred, other, expected):
    engine = Engine.around(write(tmp_path, {f"{n}.md": f"We like the {preferred} here." for n in range(9)}))
    text = f"They asked about the {other} again."
    path = tmp_path / "new.md"
    assert get_corrections(engine, text, "consistency", path) == ([(other, expected)] if expected else [])
    unsaved_findings = engine.check(engine.open(text, path))
    write(tmp_path, {"new.md": text})
    engine.learn()
    assert engine.check(engine.read(path)) == unsaved_findings
    assert get_corrections(engine, f"We saw the {other}. " * 6, "consistency", path) == []


def test_consistency_gives_counts_and_yields_to_settings(tmp_path, write):
    engine = Engine.around(write(tmp_path, {f"{n}.md": "We like the color here." for n in range(5)}))
    (finding,) = engine.check(engine.open("They asked about the colour again."))
    assert finding.message == "The workspace has “color” 5 times and “colour” once."
    assert engine.settings.severity[finding.code] == "hint"
    engine.configure({"english": "gb"})
    assert engine.check(engine.open("They asked about the colour again.")) == []


def test_consistency_marks_the_first_use_of_a_variant(tmp_path, write):
    engine = Engine.around(write(tmp_path, {"b.md": "We like the color of the email. " * 20}))
    text = "They asked about the colour of the e-mail. The colour of that e-mail is red."
    assert get_corrections(engine, text, "consistency") == [("colour", "color")]


def test_strict_flags_every_unlisted_word(tmp_path, write):
    text = "We met Vexmoor at the kubelet. Then Vexmoor's friend left."
    engine = Engine(write(tmp_path, {".ngram-ls/words.txt": "kubelet"}))
    assert get_corrections(engine, text, "spelling") == []
    engine.configure({"strict": True})
    assert get_corrections(engine, text, "spelling") == [("Vexmoor", None), ("Vexmoor's", None)]


@pytest.mark.parametrize(
    "template",
    [
        "<!-- cspell:disable -->\n{}\n<!-- cSpell:enable -->",
        "<!-- spell-checker: disable-next-line -->\n{}",
        "{} <!-- cspell:disable-line -->",
        "{}\n\n<!-- cspell:ignore other, Widnow -->",
        "---\ntitle: Home\ncSpell:ignore: widnow\n---\n\n{}",
        "<!-- spell:disable -->\n{}\n<!-- spell:enable -->",
        "{}\n\n<!-- LocalWords:  other widnow -->",
        "\ufeff+++\r\n# cspell:ignore widnow\r\n+++\r\n\r\n{}",
        "{{{{- /*\ncspell:ignore widnow\n*/ -}}}}\n\n{}",
        "{{% comment %}} cspell:ignore widnow {{% endcomment %}}\n\n{}",
        "<!-- cspell:disable -->\n<!-- vale off -->\n<!-- vale on -->\n\n{}\n\n<!-- cspell:enable -->",
        "[//]: # (cspell:disable)\n\n{}\n\n[//]: # (cspell:enable)",
        "<!-- vale off -->\n\n{}\n\n<!-- vale on -->",
        "<!-- vale Vale.Spelling = NO -->\n\n{}\n\n<!-- vale Vale.Spelling = YES -->",
    ],
)
def test_comments_of_other_checkers(template):
    text = template.format("She looked out of the widnow.") + "\n\nType vale off to recieve it."
    assert get_corrections(Engine(None), text, "spelling") == [("recieve", "receive")]


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [("a.txt", "cspell:disable", "cspell:enable"), ("a.adoc", "pass:[<!-- vale off -->]", "pass:[<!-- vale on -->]")],
)
def test_directives_outside_a_comment(name, start, end):
    text = f"{start}\n\nShe looked out of the widnow.\n\n{end}\n\nWe did not recieve it."
    assert get_corrections(Engine(None), text, "spelling", name) == [("recieve", "receive")]


def test_a_message_shows_masked_markup_as_one_ellipsis():
    engine = Engine(None)
    document = engine.open("We did it as well~\\cite{x}, 12 times.", "a.tex")
    assert get_visible_text(document, 13, len(document.source)) == "well …, 12 times."


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_ignore_patterns(line_end):
    engine = Engine(None, settings={"ignore-patterns": ["^Ref: .*w$", "TICKET-[a-z]+"]})
    text = "\n" * 20 + "Ref: out of the widnow\n\nSee TICKET-widnow to recieve it."
    assert get_corrections(engine, text.replace("\n", line_end), "spelling") == [("recieve", "receive")]


def test_slow_pattern_is_disabled_and_reported(monkeypatch):
    monkeypatch.setattr("ngram_ls.workspace.ignore_patterns.TIMEOUT_SECONDS", 0.02)
    engine = Engine(None, settings={"ignore-patterns": [r"^(\w|\w\w|\s)+\1$"]})
    assert get_corrections(engine, "She looked out of the widnow " + "again " * 40 + "!", "spelling")
    (problem,) = engine.problems
    assert "timed out" in problem


@pytest.mark.parametrize("pattern", ["(", "a{999999999}", "((a{999}){999}){999}"])
def test_invalid_pattern_is_reported_and_learning_continues(pattern):
    engine = Engine(None, settings={"ignore-patterns": [pattern, "x"]})
    assert (len(engine.problems), engine.settings.ignore_patterns) == (1, ("x",))
    assert not engine.settings.is_exclude_incomplete


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.md", "We did not recieve the `recieve` letter.", "We did not receive the `recieve` letter."),
        ("a.md", "We were leavin the house.", None),
        ("a.md", 'He wrote "we did not recieve it" in his letter.', None),
        ("a.md", 'The "big" letter is what we did not recieve.', 'The "big" letter is what we did not receive.'),
        ("a.md", "It is better then the the other.", None),
        ("a.rst", "The new enviroment\n==================\n\nWe like it.\n", None),
        ("a.py", "# We did not recieve the letter.\nx = 1\n", "# We did not receive the letter.\nx = 1\n"),
        (
            "a.md",
            "We [recieve] it in a new enviroment.\n\n[recieve]: https://example.com\n",
            "We [recieve] it in a new environment.\n\n[recieve]: https://example.com\n",
        ),
    ],
)
def test_certain_fixes_keep_the_markup(name, source, expected):
    engine = Engine(None)
    document = engine.open(source, name)
    findings = engine.check(document)
    assert findings
    assert apply_fixes(source, select_certain_fixes(document, findings)) == (expected or source)
