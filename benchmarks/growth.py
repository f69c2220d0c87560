"""Time the operations that `speed` does not, at a usual size and at ten times that, and print a Markdown table.

Command times include start-up. The text is the prose in `corpus_directory`, which should have 550,000 words.
"""

import argparse
import html
import json
import re
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.client import Buffer
from benchmarks.editing import EditableBuffer
from benchmarks.speed.harness import Corpus, Workspace, extract_prose, time_call
from benchmarks.speed.server import time_keystrokes
from ngram_ls.lm.smoothing import METHODS
from ngram_ls.neural.installation import get_model_directory

DOCUMENT_WORDS = 5_000
WORKSPACE_WORDS = 50_000
WORKSPACE_FILES = 20
NEURAL_DOCUMENT_WORDS = 500
PARAGRAPH_WORDS = 60
KEYSTROKE_COUNT = 200
REQUEST_COUNT = 20
NAME_COUNT = 100
"""Of notes, and of macros."""
API_CHECK = """
import sys, ngram_ls
engine = ngram_ls.Engine.around()
if "--neural" in sys.argv:
    engine.enable_verification()
engine.check(engine.read(sys.argv[1]))
"""
API_REVISION = """
import sys, ngram_ls
engine = ngram_ls.Engine.around()
document = engine.read(sys.argv[1])
engine.search_phrase("of _ the", [document])
engine.find_references(document, document.source.rindex(" the ") + 1)
engine.find_repetition(document)
engine.find_unlikely_phrases(document)
"""
MARKUP = {
    "txt": "Notes\n-----\n\n{} see a.txt\n\n",
    "md": "## Notes\n\n{} *see* `code`\n\n",
    "mdx": "## Notes\n\n<Note open={{true}}>{} *see*</Note>\n\n",
    "qmd": "## Notes\n\n{} [@key] $x$\n\n",
    "tex": "\\section{{Notes}}\n\n{} \\emph{{see}} $x$\n\n",
    "rst": "Notes\n-----\n\n{} *see* ``code``\n\n",
    "typ": "== Notes\n\n{} #emph[see] $x$\n\n",
    "adoc": "== Notes\n\n{} _see_ `code`\n\n",
    "Rnw": "\\section{{Notes}}\n\n{} \\Sexpr{{x}}\n<<a>>=\nx <- 1\n@\n\n",
    "html": "<h2>Notes</h2>\n<p class='a'>{} <em>see</em> <code>code</code></p>\n",
    "eml": "> Notes\n\n{} see a.txt\n\n",
    "py": 'def f(x):\n    """{}"""\n    return x + 1  # See f.\n\n',
    "ts": "/** {} */\nfunction f(x: number) {{\n  return x + 1; // See f.\n}}\n\n",
    "org": "** Notes\n\n{} /see/ ~code~\n\n",
}
Timing = tuple[str, float]


def add_markup(words: list[str], suffix: str) -> str:
    starts = range(0, len(words), PARAGRAPH_WORDS)
    return "".join(MARKUP[suffix].format(" ".join(words[start : start + PARAGRAPH_WORDS])) for start in starts)


def create_workspace(words: list[str], scale: int, directory: Path) -> Workspace:
    workspace = Workspace(directory)
    words_per_file = WORKSPACE_WORDS // WORKSPACE_FILES
    for index in range(WORKSPACE_FILES * scale):
        workspace.write_file(f"{index}.md", add_markup(words[index * words_per_file :][:words_per_file], "md"))
    return workspace


def measure_operations(words: list[str], scale: int, temporary_directory: Path) -> Iterator[Timing]:
    workspace = create_workspace(words, scale, temporary_directory)
    root = workspace.root
    time_command = workspace.time_command
    document = words[-DOCUMENT_WORDS * scale :]
    with workspace.start_server() as server:
        page = EditableBuffer(server, (root / "new.md").as_uri(), add_markup(document, "md"))
        page.get_status()
        yield (
            "Hover",
            time_call(lambda: page.send_request("textDocument/hover", position=page.get_position(len(page.text) - 15))),
        )
        yield "The heat map of the whole document", time_call(page.send_request, "ngram/surprisal")

    # A hidden directory is not trained on, so the workspace model does not change.
    hidden_directory = root / ".drafts"
    model = temporary_directory / "a.model"
    arpa = temporary_directory / "a.arpa"
    hidden_directory.mkdir()
    for suffix in MARKUP:
        (hidden_directory / f"a.{suffix}").write_text(add_markup(document, suffix), encoding="utf-8")
    cells = [{"cell_type": "markdown", "source": [cell]} for cell in add_markup(document, "md").split("## ")]
    (hidden_directory / "a.ipynb").write_text(json.dumps({"cells": cells}, indent=1), encoding="utf-8")
    with zipfile.ZipFile(hidden_directory / "a.odt", "w") as archive:
        paragraphs = "".join(f"<p>{html.escape(line)}</p>" for line in add_markup(document, "txt").splitlines())
        archive.writestr("content.xml", f'<a xmlns="urn:oasis:names:tc:opendocument:xmlns:text:1.0">{paragraphs}</a>')
    yield "`check`, in the slowest format", max(time_command("check", path) for path in hidden_directory.iterdir())
    yield "`perplexity --words`", time_command("perplexity", "--words", hidden_directory / "a.md")
    yield "`report`", time_command("report", hidden_directory / "a.md", "-o", temporary_directory / "report.html")
    trainings = (
        time_command("train", ".", "--smoothing", name, "-o", temporary_directory / f"{name}.model") for name in METHODS
    )
    yield "`train`, with the slowest smoothing", max(trainings)
    time_command("train", ".", "-o", model)
    yield "`convert` to ARPA", time_command("convert", model, arpa)
    yield "`convert` from ARPA", time_command("convert", arpa, temporary_directory / "again.model")
    yield "`generate`, 10 or 100 sentences", time_command("generate", "-n", str(10 * scale), "--seed", "0")
    yield "`evaluate`", time_command("evaluate", ".")
    for options in ("--format sarif", "--diff", "--fix", "--accept-all"):
        # Each run gets a file of its own, so none is answered from the result cache.
        path = hidden_directory / f"{options.split()[0]}.md"
        path.write_text(add_markup(document, "md"), encoding="utf-8")
        yield f"`check {options}`", time_command("check", *options.split(), path)
    word_list = temporary_directory / "cspell.json"
    word_list.write_text(json.dumps({"words": sorted(set(filter(str.isalpha, document)))}), encoding="utf-8")
    yield "`import-words`, on the document's words", time_command("import-words", word_list)


def measure_revision(words: list[str], scale: int, directory: Path) -> Iterator[Timing]:
    workspace = create_workspace(words, scale, directory)
    text = add_markup(words[-DOCUMENT_WORDS * scale :], "md")
    path = workspace.write_file(".drafts/a.md", text)
    offsets = [match.end() for match in re.finditer(" the ", text)][-REQUEST_COUNT:]
    with workspace.start_server() as server:
        buffer = EditableBuffer(server, (workspace.root / "new.md").as_uri(), text)
        buffer.get_status()

        def time_requests(method: str, **params: object) -> float:
            positions = map(buffer.get_position, offsets)
            return sum(time_call(partial(buffer.send_request, method, position=at, **params)) for at in positions)

        yield f"{REQUEST_COUNT} searches for references", time_requests("textDocument/references")
        seconds = time_requests("textDocument/inlineCompletion", context={"triggerKind": 1})
        yield f"{REQUEST_COUNT} requests for continuations", seconds
        yield "The lists of repetition", time_call(buffer.send_request, "ngram/repetition")
        yield "The list of unlikely phrases", time_call(buffer.send_request, "ngram/unlikelyPhrases")
    yield "`search`", workspace.time_command("search", "of _ the")
    yield "`repetition` of the workspace", workspace.time_command("repetition", ".")
    usage = workspace.measure_commands([sys.executable, "-c", API_REVISION, path])
    yield "The four revision methods of the API", usage.seconds


def measure_names(words: list[str], scale: int, directory: Path) -> Iterator[Timing]:
    """Time what grows with the names in a workspace: note titles, tags, macros and the words of directives."""
    workspace = create_workspace(words, scale, directory)
    workspace.write_file("ngram-ls.toml", "autocorrect = true\n")
    stems = [word for word in dict.fromkeys(words) if word.isalpha() and word.isascii() and word.islower()]
    names = [f"{stem.title()}wick" for stem in stems[: NAME_COUNT * scale]]
    for name in names:
        workspace.write_file(f"notes/{name}.md", f"We met [[{name}]] about #{name} and `{name}`. Then {name} left.")
    workspace.write_file("macros.tex", "".join(f"\\newcommand{{\\{name}}}{{{name}}}\n" for name in names))
    document = words[-DOCUMENT_WORDS * scale :]
    with workspace.start_server() as server:
        for suffix, description, pattern in (
            ("tex", "macros", "We met \\{} "),
            ("md", "wiki links, tags and inline code", "See [[{0}]] #{0} `{0}` "),
        ):
            buffer = Buffer(server, workspace.root / f"new.{suffix}", add_markup(document, suffix))
            buffer.get_diagnostics()
            keys = "".join(map(pattern.format, names))[:KEYSTROKE_COUNT]
            yield f"{KEYSTROKE_COUNT} keystrokes of {description}", sum(time_keystrokes(buffer, keys))
            buffer.close()
        page = EditableBuffer(server, (workspace.root / "new.md").as_uri(), add_markup(document, "md"))
        page.get_status()
        seconds = 0.0
        for _ in range(REQUEST_COUNT):
            page.type_text("We recieve ")
            params = {"position": page.get_position(len(page.text)), "ch": " "}
            seconds += time_call(partial(page.send_request, "textDocument/onTypeFormatting", **params))
        yield f"{REQUEST_COUNT} automatic corrections", seconds
    lines = [f"Then {name} saw {name}e.\n\n<!-- LocalWords: {name}s -->\n\n" for name in names]
    path = workspace.write_file(".drafts/a.md", add_markup(document, "md") + "".join(lines))
    yield "`check` with variants of names, and directives", workspace.time_command("check", path)


def measure_editing(workspace: Workspace, words: list[str], condition: str, *options: str) -> Iterator[Timing]:
    """Time a document of `words` through `check` with `options`, the server and the API. `condition` names the rows."""
    text = add_markup(words, "md")
    path = workspace.write_file(".drafts/editing.md", text)
    yield f"`check` {condition}", workspace.time_command("check", *options, path)
    yield (
        f"`Engine.check` {condition}",
        workspace.measure_commands([sys.executable, "-c", API_CHECK, path, *options]).seconds,
    )
    with workspace.start_server() as server:
        buffer = Buffer(server, workspace.root / "editing.md", text)
        yield f"Opening, to final diagnostics, {condition}", time_call(buffer.get_diagnostics)
        keys = " ".join(words)[:KEYSTROKE_COUNT]
        yield f"{KEYSTROKE_COUNT} keystrokes {condition}", sum(time_keystrokes(buffer, keys))


def measure_neural_model(words: list[str], scale: int, directory: Path) -> Iterator[Timing]:
    """The model is the one that is installed for the current user."""
    workspace = Workspace(directory)
    link = workspace.home / get_model_directory().relative_to(Path.home())
    link.parent.mkdir(parents=True)
    link.symlink_to(get_model_directory())
    yield from measure_editing(workspace, words[-NEURAL_DOCUMENT_WORDS * scale :], "with the neural model", "--neural")


def measure_other_language(words: list[str], scale: int, directory: Path) -> Iterator[Timing]:
    workspace = Workspace(directory)
    workspace.write_file("earlier.md", add_markup(words[: DOCUMENT_WORDS * scale], "md"))
    yield from measure_editing(workspace, words[-DOCUMENT_WORDS * scale :], "in another language")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus_directory", type=Path)
    parser.add_argument("--neural", action="store_true", help="also time the neural model, which must be installed")
    parser.add_argument("--other-language", type=Path, help="100,000 words in a language with a Hunspell dictionary")
    options = parser.parse_args()
    print("| Seconds for | The usual size | Ten times that |\n|---|---|---|")
    for measure, corpus_directory in (
        (measure_operations, options.corpus_directory),
        (measure_revision, options.corpus_directory),
        (measure_names, options.corpus_directory),
        (measure_other_language, options.other_language),
        (measure_neural_model, options.neural and options.corpus_directory),
    ):
        if corpus_directory:
            words = extract_prose(Corpus(corpus_directory).paths).split()
            columns = []
            for scale in 1, 10:
                with tempfile.TemporaryDirectory() as temporary_directory:
                    columns.append(dict(measure(words, scale, Path(temporary_directory).resolve())))
            for name, seconds in columns[0].items():
                print(f"| {name} | {seconds:.3f} | {columns[1][name]:.3f} |", flush=True)


if __name__ == "__main__":
    main()
