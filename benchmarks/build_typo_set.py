"""Build a typo set from the git history of a repository that no weight, rule or threshold has seen.

The corrections in commits that mention typos are undone in the documents of a pinned commit. Documents with restored
typos go to docs/, the others to corpus/, and the labels to errors.jsonl. Aspell, with its English dictionaries, decides
which typos are real words. No code of ngram-ls takes part.
"""

import argparse
import io
import json
import re
import subprocess
import tarfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path, PurePosixPath

import pyromark
from rapidfuzz.distance import DamerauLevenshtein


@dataclass(frozen=True)
class Source:
    repository: str
    commit: str
    directory: str
    licence: str


SOURCES = {
    "swift-evolution": Source(
        "swiftlang/swift-evolution", "d0aae69cad105358714847c79c2d4be5f16019fb", "proposals", "Apache-2.0"
    ),
    "ethereum-eips": Source("ethereum/EIPs", "052f084ebe44492b87fe912043768dab98860df1", "EIPS", "CC0-1.0"),
}
COMMIT_MESSAGE_PATTERN = "typo|spell"
MAX_EDIT_DISTANCE = 2
"""A larger change of a word is a rewording."""
MAX_CHANGES_PER_LINE = 3
"""A line with more was rewritten, so its small changes need not be corrections."""
CONTEXT_TOKENS = 6
"""On each side of a correction, spaces included. They locate it in the pinned commit."""
MAX_DOCUMENT_COUNT = 100
"""In docs/, to bound the duration of a benchmark run. They are evenly spaced in name order."""
_WORD = r"[A-Za-z]+(?:['’][A-Za-z]+)*"
_TOKEN = re.compile(rf"{_WORD}|.")
_HUNK = re.compile(r"^@@.*\n((?:-.*\n)+)((?:\+.*\n)+)", re.MULTILINE)


@dataclass(frozen=True)
class Correction:
    file: str
    before: str
    wrong: str
    right: str
    after: str
    kind: str
    """`doubled`, `spacing` or `word`."""


def run_git(clone: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", str(clone), *arguments], check=True, capture_output=True).stdout


def classify_change(wrong: str, right: str) -> str | None:
    """Return the kind of typo that replacing `wrong` by `right` corrects, or None for any other change."""
    if not all(re.fullmatch(rf"{_WORD}(?: {_WORD})?", text) for text in (wrong, right)):
        return None
    if wrong.lower() == right.lower() or wrong.replace("’", "'") == right.replace("’", "'"):
        return None
    if wrong.lower() == f"{right} {right}".lower():
        return "doubled"
    if wrong.replace(" ", "") == right.replace(" ", ""):
        return "spacing"
    if " " not in wrong + right and DamerauLevenshtein.distance(wrong, right) <= MAX_EDIT_DISTANCE:
        return "word"
    return None


def find_corrections(file: str, old_line: str, new_line: str) -> Iterator[Correction]:
    # Each chunk is a word or one other character, with the spaces after it, so that a space never aligns alone.
    old_chunks, new_chunks = (re.findall(rf"(?:{_WORD}|\S)\s*", line) for line in (old_line, new_line))
    opcodes = SequenceMatcher(None, old_chunks, new_chunks, autojunk=False).get_opcodes()
    changes = [opcode for opcode in opcodes if opcode[0] != "equal"]
    if len(changes) > MAX_CHANGES_PER_LINE:
        return
    for operation, old_start, old_end, new_start, new_end in changes:
        # A deletion is read with the word before it, then with the word after it: one of them may be doubled.
        margins = [(1, 0), (0, 1)] if operation == "delete" else [(0, 0)]
        for left, right in margins:
            wrong = "".join(old_chunks[max(old_start - left, 0) : old_end + right]).rstrip()
            prefix = "".join(new_chunks[: max(new_start - left, 0)])
            corrected = "".join(new_chunks[max(new_start - left, 0) : new_end + right]).rstrip()
            if kind := classify_change(wrong, corrected):
                suffix = "".join(new_chunks)[len(prefix + corrected) :]
                before = "".join(_TOKEN.findall(prefix)[-CONTEXT_TOKENS:])
                after = "".join(_TOKEN.findall(suffix)[:CONTEXT_TOKENS])
                yield Correction(file, before, wrong, corrected, after, kind)
                break


def read_corrections(clone: Path, source: Source) -> list[Correction]:
    options = ["--patch", "--unified=0", "--no-merges", "--format=", "-i", "-E", f"--grep={COMMIT_MESSAGE_PATTERN}"]
    log = run_git(clone, "log", *options, source.commit, "--", f"{source.directory}/*.md").decode(errors="replace")
    corrections = []
    for patch in log.replace("\r", "").split("diff --git ")[1:]:
        file = PurePosixPath(patch.partition("\n")[0]).name
        for removed, added in _HUNK.findall(patch):
            if removed.count("\n") == added.count("\n"):
                for old_line, new_line in zip(removed.split("\n"), added.split("\n"), strict=True):
                    corrections += find_corrections(file, old_line[1:], new_line[1:])
    return corrections


def read_documents(clone: Path, source: Source) -> dict[str, str]:
    with tarfile.open(fileobj=io.BytesIO(run_git(clone, "archive", source.commit, source.directory))) as archive:
        return {
            PurePosixPath(member.name).name: archive.extractfile(member).read().decode().replace("\r\n", "\n")
            for member in archive
            if member.isfile() and member.name.endswith(".md")
        }


def find_unknown_words(words: Iterable[str], dictionary: str) -> set[str]:
    command = ["aspell", "list", f"--lang={dictionary}", "--encoding=utf-8"]
    text = "\n".join(words).replace("’", "'")
    return set(subprocess.run(command, input=text, check=True, capture_output=True, encoding="utf-8").stdout.split())


def is_prose(text: str, start: int, end: int) -> bool:
    """Return whether the span is ordinary text in the Markdown document `text`, and no part of an identifier."""
    if re.match(r"[\w/@#.]", text[start - 1 : start]) or re.match(r"[\w/(]|\.\w", text[end : end + 2]):
        return False
    marked = f"{text[:start]}\N{OBJECT REPLACEMENT CHARACTER}{text[end:]}"
    html = pyromark.html(marked, options=pyromark.Options.ENABLE_YAML_STYLE_METADATA_BLOCKS)
    return "\N{OBJECT REPLACEMENT CHARACTER}" in re.sub(r"(?s)<code.*?</code>|<!--.*?-->|<.*?>", "", html)


def restore_typos(
    text: str, corrections: Iterable[Correction], non_words: Collection[str]
) -> tuple[str, list[dict[str, object]]]:
    """Return `text` with each of `corrections` undone that has one position in its prose, and their labels."""
    correction_by_start = {}
    for correction in corrections:
        context = correction.before + correction.right + correction.after
        start = text.find(context) + len(correction.before)
        if text.count(context) == 1 and is_prose(text, start, start + len(correction.right)):
            correction_by_start[start] = correction
    restored = ""
    position = 0
    labels = []
    for start, correction in sorted(correction_by_start.items()):
        if start < position:
            continue
        restored += text[position:start]
        column = len(restored) - restored.rfind("\n") - 1
        word_kind = "nonword" if correction.wrong.replace("’", "'") in non_words else "realword"
        label = {"file": correction.file, "line": restored.count("\n"), "start": column}
        label |= {"end": column + len(correction.wrong), "wrong": correction.wrong, "right": correction.right}
        labels.append(label | {"kind": word_kind if correction.kind == "word" else correction.kind})
        restored += correction.wrong
        position = start + len(correction.right)
    return restored + text[position:], labels


def build_typo_set(clone: Path, source: Source, output_directory: Path) -> Counter[str]:
    corrections = read_corrections(clone, source)
    wrong_words = [correction.wrong for correction in corrections]
    unknown_in_us = find_unknown_words(wrong_words, "en_US")
    unknown_in_gb = find_unknown_words(wrong_words, "en_GB")
    dialect_words = unknown_in_us ^ unknown_in_gb
    corrections_by_file = defaultdict(list)
    for correction in corrections:
        if correction.wrong not in dialect_words:
            corrections_by_file[correction.file].append(correction)

    documents = read_documents(clone, source)
    restored = {
        name: restore_typos(text, corrections_by_file[name], unknown_in_us) for name, text in sorted(documents.items())
    }
    names = [name for name, (_, labels) in restored.items() if labels]
    sample = {names[index * len(names) // MAX_DOCUMENT_COUNT] for index in range(MAX_DOCUMENT_COUNT)}
    counts: Counter[str] = Counter()
    for name, text in documents.items():
        directory = "docs" if name in sample else "corpus"
        (output_directory / directory).mkdir(parents=True, exist_ok=True)
        (output_directory / directory / name).write_bytes((restored[name][0] if name in sample else text).encode())
        counts.update({f"{directory}_files": 1, f"{directory}_words": len(text.split())})
    labels = [label for name in sorted(sample) for label in restored[name][1]]
    (output_directory / "errors.jsonl").write_text("".join(json.dumps(label) + "\n" for label in labels), "utf-8")
    return counts + Counter(label["kind"] for label in labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=SOURCES)
    parser.add_argument("clone", type=Path, help="a clone of that repository, with its history")
    parser.add_argument("output_directory", type=Path, help="a new directory, outside this project")
    args = parser.parse_args()
    source = SOURCES[args.name]
    args.output_directory.mkdir(parents=True)
    description = json.dumps(vars(source) | {"counts": build_typo_set(args.clone, source, args.output_directory)})
    (args.output_directory / "SOURCE.json").write_text(description + "\n", "utf-8")
    print(description)


if __name__ == "__main__":
    main()
