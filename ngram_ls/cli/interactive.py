"""`check --interactive`: asks what to do with each finding."""

import os
import sys

from ngram_ls.cli.common import escape_control_characters, print_warning
from ngram_ls.cli.finding_formats import format_full
from ngram_ls.cli.inputs import InputFile
from ngram_ls.cli.located_finding import LocatedFinding
from ngram_ls.engine import Engine
from ngram_ls.errors import NgramError
from ngram_ls.proofreading.findings import Finding, Fix
from ngram_ls.text.files import is_office_document
from ngram_ls.text.line_index import LineIndex
from ngram_ls.workspace.word_lists import choose_entry_form

_END_OF_INPUT_KEYS = ("", "\x03", "\x04", "\x1a")
"""The end of the stream, Ctrl+C, Ctrl+D and Ctrl+Z."""
_WINDOWS_FUNCTION_KEY_PREFIXES = ("\x00", "\xe0")
_MAX_KEY_BYTES = 32
"""One read takes a whole escape sequence, so that the "A" of the up arrow is not read as a choice."""


class FindingReview:
    def __init__(self) -> None:
        self._has_quit = False
        self._added_words: set[tuple[Engine, str]] = set()

    def review_findings(self, file: InputFile, findings: list[Finding]) -> tuple[list[Fix], list[Finding]]:
        """Return the fixes that the user chooses for `findings` in `file`, and the findings that remain."""
        fixes = list[Fix]()
        remaining = []
        lines = LineIndex(file.text)
        for finding in findings:
            word = finding.text.removesuffix("'s").removesuffix("’s") if finding.code == "spelling" else ""
            if (file.engine, word.lower()) in self._added_words:
                continue
            is_writable = bool(file.path and not is_office_document(file.path))
            choices = {str(number): fix for number, fix in enumerate(finding.fixes, 1) if is_writable}
            can_add = len(word.split()) == 1
            key = "q" if self._has_quit else _read_choice(LocatedFinding(file, finding, lines), choices, can_add)
            self._has_quit = key == "q"
            try:
                if key in choices:
                    fixes.append(choices[key])
                elif key == "a":
                    file.engine.accept(file.open_document(), finding)
                elif key == "w":
                    file.engine.add_word(choose_entry_form(word, file.text))
                    self._added_words.add((file.engine, word.lower()))
                else:
                    remaining.append(finding)
            except NgramError as error:
                print_warning(str(error))
                remaining.append(finding)
        return fixes, remaining


def _read_choice(located: LocatedFinding, fixes: dict[str, Fix], can_add_word: bool) -> str:
    """Show `located`, and return the key of one of `fixes`, or "s", "a", "w" or "q"."""
    actions = {"f": "fix"} if fixes else {}
    actions |= {"s": "skip", "a": "accept"}
    if can_add_word:
        actions["w"] = "add word"
    actions["q"] = "quit"
    lines = [format_full(located), *(f"  [{key}] {escape_control_characters(fix.title)}" for key, fix in fixes.items())]
    print(*lines, sep="\n", file=sys.stderr)
    while True:
        print("  " + "  ".join(f"[{key}] {name}" for key, name in actions.items()), file=sys.stderr, flush=True)
        if (key := _read_key()) in actions or key in fixes:
            return "1" if key == "f" else key


def _read_key() -> str:
    """Return one key press, or the first letter of a line if standard input is not a terminal. The end gives "q"."""
    try:
        key = _read_terminal_key() if sys.stdin.isatty() else sys.stdin.readline()
    except KeyboardInterrupt:  # The choices so far are kept.
        return "q"
    return "q" if key in _END_OF_INPUT_KEYS else key.strip()[:1].lower()


def _read_terminal_key() -> str:
    """Return the characters of one key press, without echo and without waiting for Enter."""
    if sys.platform == "win32":
        import msvcrt

        key = msvcrt.getwch()
        return key + msvcrt.getwch() if key in _WINDOWS_FUNCTION_KEY_PREFIXES else key
    import termios
    import tty

    descriptor = sys.stdin.fileno()
    attributes = termios.tcgetattr(descriptor)
    try:
        tty.setcbreak(descriptor, termios.TCSADRAIN)
        return os.read(descriptor, _MAX_KEY_BYTES).decode(errors="replace")
    finally:
        termios.tcsetattr(descriptor, termios.TCSADRAIN, attributes)
