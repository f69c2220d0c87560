"""Benchmarks of whole commands, including their start-up."""

import re
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks import peers
from benchmarks.speed.harness import NGRAM_LS, Corpus, ResourceUsage, Row, Workspace, compare_seconds, extract_prose

GRAMMAR_OFF = '[severity]\ngrammar = "off"\nunlikely-phrase = "off"\n'
"""The grammar model runs unless both of its codes are off."""
_CHECKED_WORD_COUNT = 40_000
_REPEAT_COUNT = 3
_REFUSED_MEGABYTES = 238


def copy_checked_documents(corpus: Corpus, workspace: Workspace) -> tuple[list[Path], str]:
    """Copy held-out documents until they have `_CHECKED_WORD_COUNT` words. Return the copies and their prose."""
    paths = []
    word_count = 0
    for path in corpus.held_out_paths:
        if word_count < _CHECKED_WORD_COUNT:
            paths.append(path)
            word_count += len(extract_prose([path]).split())
    return workspace.copy_files(paths), extract_prose(paths)


def measure_first_check(workspace: Workspace, repeat_count: int = _REPEAT_COUNT) -> ResourceUsage:
    """Return the usage of the median run of `check` on the whole workspace, with nothing cached."""
    usages = []
    for _ in range(repeat_count):
        workspace.clear_home()
        usages.append(workspace.measure_commands([NGRAM_LS, "check", "."]))
    return statistics.median_low(usages)


def measure_check_with_grammar(corpus: Corpus, workspace: Workspace) -> Iterator[Row]:
    paths, prose = copy_checked_documents(corpus, workspace)
    path = f"First `check` of {len(prose.split()):,} words in {len(paths)} files, grammar on"
    command = peers.build_harper_command(paths)
    # The programs alternate, so that a change in the machine's speed affects both.
    rounds = [
        (measure_first_check(workspace, 1), command and workspace.measure_commands(command))
        for _ in range(_REPEAT_COUNT)
    ]
    usages, harper_usages = zip(*rounds, strict=True)
    usage = statistics.median_low(usages)
    harper = command and statistics.median_low(harper_usages)
    yield compare_seconds(path, usage.seconds, "Harper, on one thread", harper and harper.seconds)
    yield compare_seconds("The same, in CPU time", usage.cpu_seconds, "Harper", harper and harper.cpu_seconds)
    command = peers.build_languagetool_command(paths)
    yield compare_seconds(path, usage.seconds, "LanguageTool", command and workspace.measure_commands(command).seconds)


def measure_check_without_grammar(corpus: Corpus, workspace: Workspace) -> Iterator[Row]:
    prose = copy_checked_documents(corpus, workspace)[1]
    workspace.write_file("ngram-ls.toml", GRAMMAR_OFF)
    aspell_seconds = None
    if shutil.which("aspell"):
        stdin = peers.format_ispell_input(prose.splitlines())
        runs = (workspace.measure_commands(peers.ASPELL, stdin=stdin).seconds for _ in range(_REPEAT_COUNT))
        aspell_seconds = statistics.median(runs)
    path = f"First `check` of {len(prose.split()):,} words, grammar off"
    yield compare_seconds(
        path, measure_first_check(workspace).seconds, "Aspell, on the extracted prose", aspell_seconds
    )


def measure_repeated_check(corpus: Corpus, workspace: Workspace) -> Iterator[Row]:
    paths, prose = copy_checked_documents(corpus, workspace)
    first_seconds = measure_first_check(workspace).seconds
    unchanged_seconds = []
    changed_seconds = []
    for path in paths[:_REPEAT_COUNT]:
        unchanged_seconds.append(workspace.time_command("check", "."))
        workspace.write_file(path.name, path.read_text("utf-8") + "\n\nOne more sentence.\n")
        changed_seconds.append(workspace.time_command("check", "."))
    for change, seconds in ("nothing", unchanged_seconds), ("one file", changed_seconds):
        path = f"Repeated `check` of {len(prose.split()):,} words, {change} changed"
        yield compare_seconds(path, statistics.median(seconds), "First run", first_seconds)


def measure_many_files(corpus: Corpus, workspace: Workspace) -> Iterator[Row]:
    words = re.findall(r"\S+\s*", "\n\n".join(corpus.take_paragraphs(100_000)))
    seconds = {}
    for file_count in 1, 1_000, 10_000:
        nested = Workspace(workspace.directory / str(file_count), workspace.timeout_seconds)
        file_length = len(words) // file_count
        for index in range(file_count):
            nested.write_file(
                f"{index // 100}/{index}.md", "".join(words[index * file_length : (index + 1) * file_length])
            )
        seconds[file_count] = measure_first_check(nested, 1).seconds
        if file_count > 1:
            path = f"First `check` of {len(words):,} words as {file_count:,} files"
            ratio = f"{seconds[file_count] / seconds[1]:.2f}× the time"
            yield Row(path, f"{seconds[file_count]:.2f} s", f"As one file: {seconds[1]:.2f} s", ratio)


def measure_unpunctuated_text(corpus: Corpus, workspace: Workspace) -> Iterator[Row]:
    text = "\n\n".join(corpus.take_paragraphs(1_000_000))
    usages = []
    # The grammar model works on short windows, and would only make this benchmark slow.
    workspace.write_file("ngram-ls.toml", GRAMMAR_OFF)
    for variant in text, " ".join(re.sub(r"[^\w\s]", "", text).split()):
        workspace.clear_home()
        usages.append(workspace.measure_commands([NGRAM_LS, "check", workspace.write_file("book.txt", variant)]))
    reference, usage = usages
    path = "`check` of a million words with no punctuation or line ends, grammar off"
    yield Row(path, str(usage), f"With them: {reference}", f"{usage.peak_mb / reference.peak_mb:.2f}× the memory")


def measure_refusal(corpus: Corpus, workspace: Workspace) -> Iterator[Row]:
    text = "\n\n".join(corpus.take_paragraphs(300_000)).encode()[:1_000_000].decode(errors="ignore")
    for index in range(_REFUSED_MEGABYTES):
        workspace.write_file(f"{index}.txt", f"Chapter {index}\n\n{text}")
    seconds = workspace.time_command("complete", "This is th")
    workspace.write_file("0.txt", f"{text}\n\nOne more sentence.")
    result = f"{seconds:.2f} s; {workspace.time_command('complete', 'This is th'):.2f} s"
    yield Row(f"`complete` refusing {_REFUSED_MEGABYTES} MB of `.txt`; again after a save", result)


def measure_short_commands(corpus: Corpus, workspace: Workspace) -> Iterator[Row]:
    workspace.copy_files(corpus.training_paths)
    complete_seconds = []
    check_seconds = []
    paragraphs = corpus.take_paragraphs(500)
    workspace.time_command("complete", "This")
    for index in range(_REPEAT_COUNT):
        complete_seconds.append(workspace.time_command("complete", "This is th"))
        # The text differs each time, so that its findings are not cached. A hidden directory is not trained on.
        page = workspace.write_file(".drafts/page.txt", "\n\n".join([f"Draft {index}", *paragraphs]))
        check_seconds.append(workspace.time_command("check", page))
    yield Row("`complete`, with a warm cache", f"{statistics.median(complete_seconds):.2f} s")
    yield Row("`check` of 500 new words, with a warm cache", f"{statistics.median(check_seconds):.2f} s")
