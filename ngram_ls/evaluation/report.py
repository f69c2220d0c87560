"""One self-contained page on some documents: heat map, perplexity by paragraph, unlikely text, repetition, findings."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files

import numpy as np

from ngram_ls.analysis.explanations import (
    HEAT_BITS,
    UNKNOWN_TEXT_EXPLANATION,
    format_perplexity,
    format_probability,
    get_heat_levels,
    is_mostly_unknown,
)
from ngram_ls.analysis.perplexity import Surprisal
from ngram_ls.arrays import Floats, Ints
from ngram_ls.evaluation.chart import render_chart
from ngram_ls.evaluation.markup import Markup, join_markup, render_element
from ngram_ls.proofreading.findings import Finding
from ngram_ls.revision.entries import Entry, Section
from ngram_ls.text.document import Document
from ngram_ls.text.formats.notebook import find_cell_lines
from ngram_ls.text.line_index import LineIndex
from ngram_ls.text.mask_codes import BREAK, CONTINUATION, HIDDEN_MARKUP, PLACEHOLDER
from ngram_ls.text.symbol_table import TokenType

_MIN_WORD_COUNT = 5
"""Shorter sentences and paragraphs, such as headings, have too noisy a perplexity to rank or plot."""
_LEAST_LIKELY_COUNT = 5
_BREAKS = re.compile(f"{BREAK}+")
_PLACEHOLDER_SPAN = re.compile(f"{PLACEHOLDER}[{PLACEHOLDER}{CONTINUATION}]*")
_NUMERIC_COLUMNS = {"Line", "Words", "Perplexity", "Unknown", "Findings", "Paragraph"}


@dataclass(frozen=True, eq=False)
class DocumentReport:
    """The engine's results for one document."""

    name: str
    document: Document
    surprisal: Surprisal
    findings: list[Finding]
    explanation: str
    revision_lists: Sequence[Section] = ()


def render_report(reports: Iterable[DocumentReport]) -> str:
    """Return an HTML page with a summary table and a section for each of `reports`."""
    sections = []
    rows = []
    for number, report in enumerate(reports, 1):
        fluency = report.surprisal.to_fluency()
        anchor = f"d{number}"
        sections.append(render_element("section", *_SectionRenderer(report, anchor).render_elements()))
        perplexity = "" if fluency.perplexity is None else format_perplexity(fluency.perplexity)
        link = render_element("a", report.name, href=f"#{anchor}")
        rows.append([link, f"{fluency.words:,}", perplexity, f"{fluency.oov_rate:.1%}", f"{len(report.findings):,}"])
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    digest = b64encode(sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    body = render_element(
        "body",
        render_element("h1", "Writing report"),
        _render_note(
            "Perplexity measures how unexpected the words are, given your other writing. It does not measure merit."
        ),
        _render_table(["Document", "Words", "Perplexity", "Unknown", "Findings"], rows),
        *sections,
    )
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>Writing report</title><style>{style}</style></head>\n{body}</html>\n"
    )


class _SectionRenderer:
    def __init__(self, report: DocumentReport, anchor: str) -> None:
        self._report = report
        self._anchor = anchor
        self._tokens = report.surprisal.tokens
        self._bits = report.surprisal.bits
        self._sentence_starts = np.append(0, np.flatnonzero(self._tokens.types == TokenType.BOUNDARY) + 1)[:-1]
        breaks = np.array([match.start() for match in _BREAKS.finditer(report.document.mask)], np.int32)
        breaks_before = breaks.searchsorted(self._tokens.starts[self._sentence_starts])
        self._paragraph_starts = self._sentence_starts[np.diff(breaks_before, prepend=-1) > 0]
        self._heat_levels = get_heat_levels(report.surprisal)
        self._messages = {
            index: finding.message
            for finding in report.findings
            for index in range(self._find_token_index(finding.start), self._tokens.find_first_token(finding.end))
        }
        is_highlighted = self._heat_levels > 0
        is_highlighted[list(self._messages)] = True
        self._highlighted_indices = np.flatnonzero(is_highlighted & (self._tokens.types != TokenType.BOUNDARY))

    def render_elements(self) -> Iterator[Markup]:
        yield render_element("h2", render_element("bdi", self._report.name), id=self._anchor)
        yield render_element("p", self._report.explanation)
        if perplexity := self._report.surprisal.to_fluency().perplexity:
            yield from self._render_chart(perplexity)
            yield from self._render_least_likely()
            for section in self._report.revision_lists:
                yield from self._render_revision_list(section)
            yield from self._render_findings()
            yield from self._render_heat_map()

    def _render_chart(self, perplexity: float) -> Iterator[Markup]:
        paragraph_indices, bits, token_counts = self._sum_long_spans(self._paragraph_starts)
        if len(paragraph_indices):
            yield render_element("h3", "Perplexity by paragraph")
            yield _render_note(
                "Taller is less expected; click a bar to read it. The dashed line is the whole document."
            )
            yield render_chart(paragraph_indices + 1, bits, token_counts, perplexity, self._anchor)

    def _render_least_likely(self) -> Iterator[Markup]:
        sentence_indices, bits, token_counts = self._sum_long_spans(self._sentence_starts)
        word_ids = self._tokens.words
        rows: dict[bytes, list[str]] = {}
        for index in (-bits / token_counts).argsort(kind="stable").tolist():
            start = int(self._sentence_starts[sentence_indices[index]])
            end = start + int(token_counts[index])
            if (key := word_ids[start:end].tobytes()) not in rows:
                perplexity = format_perplexity(2 ** (bits[index] / token_counts[index]))
                sentence = render_element("div", self._render_tokens(start, end), dir="auto")
                rows[key] = [self._render_paragraph_link(start), perplexity, sentence]
            if len(rows) == _LEAST_LIKELY_COUNT:
                break
        if rows:
            yield render_element("h3", "Least likely sentences")
            yield _render_table(["Paragraph", "Perplexity", "Sentence"], rows.values())

    def _render_revision_list(self, section: Section) -> Iterator[Markup]:
        rows = [
            [render_element("span", entry.text, dir="auto"), entry.detail, self._render_locations(entry)]
            for entry in section.entries
        ]
        if rows:
            yield render_element("h3", section.title)
            yield _render_table(["Wording", "Note", "Paragraphs"], rows)

    def _render_locations(self, entry: Entry) -> Markup:
        """Return a link to each paragraph that has `entry`, and the name of each other file that has it."""
        labels = dict.fromkeys(
            self._render_paragraph_link(self._find_token_index(location.start))
            if location.source.document is self._report.document
            else join_markup([location.name or ""])
            for location in entry.locations
        )
        fragments = [fragment for label in labels for fragment in (", ", label)][1:]
        return join_markup([*fragments, ", …"] if entry.count > len(entry.locations) else fragments)

    def _render_findings(self) -> Iterator[Markup]:
        yield render_element("h3", "Findings")
        findings = self._report.findings
        line_labels = _label_lines(self._report.document, [finding.start for finding in findings])
        rows = [
            [
                self._render_paragraph_link(self._find_token_index(finding.start)),
                line_label,
                render_element("span", finding.text, class_="flagged", dir="auto"),
                finding.message,
            ]
            for finding, line_label in zip(findings, line_labels, strict=True)
        ]
        yield _render_table(["Paragraph", "Line", "Text", "Finding"], rows) if rows else _render_note("None.")

    def _render_heat_map(self) -> Iterator[Markup]:
        yield render_element("h3", "Heat map")
        legend = (
            render_element("span", format_probability(2**-bits), class_=f"heat{level}")
            for level, bits in enumerate(HEAT_BITS, 1)
        )
        yield _render_note("Words whose probability in context is below about:", *legend)
        if is_mostly_unknown(self._report.surprisal.to_fluency()):
            yield _render_note(f"Nearly everything is shaded. {UNKNOWN_TEXT_EXPLANATION}")
        starts = self._paragraph_starts.tolist()
        paragraphs = (
            render_element(
                "p", self._render_tokens(start, end), id=f"{self._anchor}-{number}", data_number=number, dir="auto"
            )
            for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(self._bits)], strict=True), 1)
        )
        yield render_element("div", *paragraphs, class_="heat-map")

    def _sum_long_spans(self, starts: Ints) -> tuple[Ints, Floats, Ints]:
        """Return the index, total bits and token count of each span with at least `_MIN_WORD_COUNT` words.

        The spans partition the tokens at `starts`.
        """
        span_indices = np.flatnonzero(np.add.reduceat(self._tokens.types == TokenType.WORD, starts) >= _MIN_WORD_COUNT)
        return (
            span_indices,
            np.add.reduceat(self._bits, starts)[span_indices],
            np.diff(starts, append=len(self._bits))[span_indices],
        )

    def _find_token_index(self, offset: int) -> int:
        return max(0, self._tokens.find_first_token(offset + 1) - 1)

    def _render_paragraph_link(self, token_index: int) -> Markup:
        number = self._paragraph_starts.searchsorted(token_index, side="right")
        return render_element("a", str(number), href=f"#{self._anchor}-{number}")

    def _render_tokens(self, start_index: int, end_index: int) -> Markup:
        """Return the tokens from `start_index` to `end_index` as text, with heat levels and findings highlighted."""
        fragments = []
        offset = int(self._tokens.starts[start_index])
        for index in self._highlighted_indices[
            slice(*self._highlighted_indices.searchsorted([start_index, end_index]))
        ].tolist():
            start = int(self._tokens.starts[index])
            end = int(self._tokens.ends[index])
            classes = [f"heat{self._heat_levels[index]}"] if self._heat_levels[index] else []
            if index in self._messages:
                classes.append("flagged")
            bits = float(self._bits[index])
            title = self._messages.get(index) or f"{format_probability(2**-bits)}, or {bits:.1f} bits"
            fragments += self._render_span(offset, start)
            fragments.append(
                render_element("span", *self._render_span(start, end), class_=" ".join(classes), title=title)
            )
            offset = end
        return join_markup([*fragments, *self._render_span(offset, int(self._tokens.ends[end_index - 1]))])

    def _render_span(self, start: int, end: int) -> list[str]:
        """Return the characters from offset `start` to `end` without markup, and with code and mathematics verbatim."""
        document = self._report.document
        fragments = []
        for match in _PLACEHOLDER_SPAN.finditer(document.mask, start, end):
            fragments += [
                document.mask[start : match.start()],
                render_element("code", document.source[slice(*match.span())]),
            ]
            start = match.end()
        fragments.append(document.mask[start:end])
        fragments[::2] = [prose.replace(HIDDEN_MARKUP, "").replace(CONTINUATION, "") for prose in fragments[::2]]
        return fragments


def _label_lines(document: Document, offsets: list[int]) -> list[str]:
    """Return the line number of each of `offsets`: in a notebook, that in its cell, with the cell's number."""
    if document.format.name == "notebook":
        return [f"cell {cell + 1}, line {line + 1}" for cell, line in find_cell_lines(document.source, offsets)]
    return [str(line + 1) for line in LineIndex(document.source).find_lines(offsets).tolist()]


def _render_note(*children: str) -> Markup:
    return render_element("p", *children, class_="note")


def _render_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Markup:
    classes = ["number" if heading in _NUMERIC_COLUMNS else heading.lower() for heading in headings]

    def render_row(tag: str, cells: Sequence[str]) -> Markup:
        columns = zip(cells, classes, headings, strict=True)
        return render_element(
            "tr", *(render_element(tag, cell, class_=css_class, data_label=label) for cell, css_class, label in columns)
        )

    return render_element("table", render_row("th", headings), *(render_row("td", cells) for cells in rows))
