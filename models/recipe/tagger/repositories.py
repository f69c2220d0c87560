"""Reads the pinned git repositories: their edited prose, and the corrections in their history."""

import html
import re
import subprocess
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from ngram_ls.text.formats import FORMATS, PLAIN
from ngram_ls.text.mask_codes import BREAK, PLACEHOLDER

_COMMIT_SUBJECTS = "typo|gramm|punctuat|commas?( |$)|proofread|copy.?edit|article|missing word|english"
_HUNK_START = re.compile(r"^@@.*\n", re.MULTILINE)
_MAX_CHANGED_LINES = 6
_XML_PARAGRAPH = re.compile(r"<(para|p)\b[^>]*>(.*?)</\1>", re.DOTALL)
_XML_REFERENCE = re.compile(r"<link\b[^>]*/>|<m:math.*?</m:math>", re.DOTALL)
_XML_MARKUP = re.compile(r"<(title|footnote)\b.*?</\1>|<[^>]*>|[\u2060\ufeff]", re.DOTALL)


@dataclass(frozen=True)
class Repository:
    name: str
    commit: str
    licence: str
    cache_directory: Path
    prose: list[str] = field(default_factory=list)
    corrections: list[str] = field(default_factory=list)
    parallel: list[str] = field(default_factory=list)

    def run_git(self, *arguments: str) -> str:
        directory = self.cache_directory / "repositories" / self.name.replace("/", "+")
        if not directory.exists():
            subprocess.run(["git", "clone", "--bare", f"https://github.com/{self.name}", directory], check=True)
        output = subprocess.run(["git", "-C", directory, *arguments], check=True, capture_output=True).stdout
        return output.decode(errors="replace")

    def read_files(self, pattern: str) -> Iterator[str]:
        for path in self.run_git("ls-tree", "-r", "-z", "--name-only", self.commit).split("\0"):
            if fnmatchcase(path, pattern):
                yield self.run_git("show", f"{self.commit}:{path}")

    def read_prose(self) -> Iterator[str]:
        """Yield the mask of each file in `prose`."""
        for pattern in self.prose:
            yield from map(
                FORMATS["markdown"].mask_source if pattern.endswith(".md") else _mask_xml, self.read_files(pattern)
            )

    def read_parallel_lines(self) -> Iterator[tuple[str, str]]:
        """Yield the masks of each line of the `parallel` files, as written and as corrected."""
        for written, corrected in zip(*map(self.read_files, self.parallel), strict=True):
            for lines in zip(written.splitlines(), corrected.splitlines(), strict=False):
                yield PLAIN.mask_source(lines[0]), PLAIN.mask_source(lines[1])

    def mine_corrections(self) -> Iterator[tuple[str, str]]:
        """Yield the masks of each small hunk before and after a commit whose message mentions a correction."""
        if not self.corrections:
            return
        filters = ["--no-merges", "--regexp-ignore-case", "--extended-regexp", f"--grep={_COMMIT_SUBJECTS}"]
        commits = self.run_git("rev-list", *filters, self.commit).split()
        options = ["--no-renames", "--diff-filter=M", "--format=", "--unified=2"]
        mask_source = FORMATS["markdown"].mask_source
        for hunk in _HUNK_START.split(self.run_git("show", *options, *commits, "--", *self.corrections))[1:]:
            lines = hunk.partition("\ndiff --git")[0].splitlines()
            if 2 <= sum(line.startswith(("-", "+")) for line in lines) <= _MAX_CHANGED_LINES:
                before = "\n".join(line[1:].strip() for line in lines if not line.startswith("+"))
                after = "\n".join(line[1:].strip() for line in lines if not line.startswith("-"))
                yield mask_source(before), mask_source(after)


def _mask_xml(source: str) -> str:
    paragraphs = (_XML_REFERENCE.sub(PLACEHOLDER, match[2]) for match in _XML_PARAGRAPH.finditer(source))
    return BREAK.join(" ".join(html.unescape(_XML_MARKUP.sub("", paragraph)).split()) for paragraph in paragraphs)


def load_repositories(cache_directory: Path) -> list[Repository]:
    entries = tomllib.loads(Path(__file__).with_name("repositories.toml").read_text("utf-8"))["repository"]
    return [Repository(cache_directory=cache_directory, **entry) for entry in entries]
