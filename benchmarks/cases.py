"""Run small cases (see cases.toml for the form) against the server, and list those that fail."""

import argparse
import re
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from benchmarks.client import SERVE, Buffer, Json, Server, utf16_to_index
from benchmarks.proofread import HINT


@contextmanager
def open_workspace(command: str, files: dict[str, str]) -> Iterator[tuple[Server, Path]]:
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory)
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text.encode())
        with Server(command, root) as server:
            server.wait_until_indexed()
            yield server, root


def to_slice(text: str, lsp_range: Json) -> slice:
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", text)
    start, end = (
        len("".join(lines[: position["line"]])) + utf16_to_index(lines[position["line"]], position["character"])
        for position in (lsp_range["start"], lsp_range["end"])
    )
    return slice(start, end)


def replace_span(text: str, span: slice, replacement: str) -> str:
    return text[: span.start] + replacement + text[span.stop :]


def find_failures(case: Json, buffer: Buffer) -> Iterator[str]:
    if "flags" in case:
        diagnostics = [diagnostic for diagnostic in buffer.get_diagnostics() if diagnostic.get("severity") != HINT]
        diagnostics.sort(
            key=lambda diagnostic: (diagnostic["range"]["start"]["line"], diagnostic["range"]["start"]["character"])
        )
        text = case["text"]
        spans = [to_slice(text, diagnostic["range"]) for diagnostic in diagnostics]
        if (words := [text[span] for span in spans]) != case["flags"]:
            yield f"flagged {words}, not {case['flags']}"
        elif "after" in case and not text[: spans[0].start].endswith(case["after"]):
            yield f"flagged the wrong {words[0]!r}"
        else:
            for diagnostic, span, expected_fix in zip(diagnostics, spans, case.get("fixes", []), strict=False):
                fixed = [
                    replace_span(text, to_slice(text, edit["range"]), edit["newText"])
                    for edit in buffer.get_fixes(diagnostic)
                ]
                if fixed[:1] != [replace_span(text, span, expected_fix)]:
                    yield f"the first fix gave {fixed[:1]}, not {expected_fix!r}"
    if case.keys() & {"offers", "never", "silent"}:
        completions = buffer.get_completions()
        if "offers" in case and case["offers"] not in completions[:3]:
            yield f"offered {completions[:3]}, not {case['offers']!r}"
        suggested_text = "\n".join([*completions, buffer.lines[-1] + buffer.get_ghost_text()])
        if "never" in case and case["never"].casefold() in suggested_text.casefold():
            yield f"offered {case['never']!r}"
        if case.get("silent") and (completions or buffer.get_ghost_text()):
            yield "suggested text outside prose"


def run_cases(command: str, path: Path) -> tuple[int, list[str]]:
    cases = tomllib.loads(path.read_text(encoding="utf-8"))["case"]
    failures = []
    for files, group in groupby(enumerate(cases), key=lambda indexed: indexed[1].get("workspace", {})):
        with open_workspace(command, files) as (server, root):
            for case_index, case in group:
                name = case.get("file", ".md")
                buffer = Buffer(server, root / (f"{case_index}{name}" if name[0] == "." else name), case["text"])
                try:
                    problems = list(find_failures(case, buffer))
                except (RuntimeError, OSError) as error:
                    problems = [str(error)]
                if problems:
                    failures.append(f"{case['name']}: {'; '.join(problems)}")
                buffer.close()
    return len(cases), failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="?", type=Path, default=Path(__file__).with_name("cases.toml"))
    parser.add_argument("--server", default=SERVE, help="the command that starts the server")
    args = parser.parse_args()
    total, failures = run_cases(args.server, args.cases)
    print(*failures, f"{total - len(failures)} passed, {len(failures)} failed", sep="\n")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
