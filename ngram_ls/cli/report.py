"""`ngram-ls report`: one HTML page on some documents."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from ngram_ls.cli.common import EXIT_ERROR, escape_control_characters, format_count
from ngram_ls.cli.inputs import InputDocuments, add_path_arguments
from ngram_ls.cli.outputs import add_force_option, validate_output_path
from ngram_ls.errors import NgramError
from ngram_ls.evaluation.report import DocumentReport, render_report
from ngram_ls.lm import arrayfile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.html", help="the page to write")
    add_force_option(parser)
    add_path_arguments(parser)


def run(args: argparse.Namespace) -> int:
    output = validate_output_path(args.output, "report", [*map(Path, args.paths), args.model], args.force)
    inputs = InputDocuments(args, "Reading")
    names = []

    def iterate_reports() -> Iterator[DocumentReport]:
        for name, engine, document in inputs:
            names.append(name)
            surprisal = engine.surprisal(document)
            explanation = engine.explain_fluency(document, surprisal.to_fluency())
            findings = engine.check(document)
            lists = [
                engine.reviser.find_unlikely_phrases(document, findings),
                *engine.find_repetition(document).values(),
            ]
            yield DocumentReport(escape_control_characters(name), document, surprisal, findings, explanation, lists)

    html = render_report(iterate_reports())
    if not names:
        raise NgramError(f"there is nothing to report on, so {args.output} was not written")
    with arrayfile.write_atomically(output) as file:
        file.write(html.encode(errors="replace"))
    print(f"{escape_control_characters(str(args.output))}: {format_count(len(names), 'document')}")
    return EXIT_ERROR if inputs.has_failed else 0
