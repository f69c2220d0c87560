"""Parsers that extract prose paragraphs from each kind of source file, as masks for the tokenizer."""

import gzip
import html
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from ngram_ls.text.mask_codes import PLACEHOLDER

_BLANK_LINE = re.compile(r"\n\s*\n")
_PARAGRAPH = re.compile(r"<p\b[^>]*>(.*?)(?=</?(?:p|pre|div|ul|ol|li|dl|dd|dt|table|td|h\d|blockquote)\b)", re.S | re.I)
_CODE = re.compile(r"<(code|tt|kbd|samp|var|cite|math)\b.*?</\1>|<img\b[^>]*>|\\\(.*?\\\)", re.S | re.I)
_CODE_SPAN = re.compile(r'<span class="code">.*?</span>', re.S)
_TAG = re.compile(r"<[^>]*>")
_CLITIC = re.compile(r" (n['’]t|['’](?:s|re|m|ve|ll|d))\b", re.I)
_SENTENCE_END = re.compile(r"[.?!:][\"'”’)]*$")
_PLAIN_WORD = re.compile(r"\W?[A-Za-z'’-]+\W{0,2}")
_MIN_WORDS = 5


def _is_running_prose(text: str) -> bool:
    """Return whether `text` is sentences, rather than a label, signature or table cell marked up as a paragraph."""
    words = text.split()
    plain_word_count = sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words)
    return (
        len(words) >= _MIN_WORDS and plain_word_count >= 0.65 * len(words) and bool(_SENTENCE_END.search(text.rstrip()))
    )


def parse_html(text: str) -> Iterator[str]:
    for paragraph in _PARAGRAPH.findall(text):
        masked = html.unescape(_TAG.sub("", _CODE.sub(PLACEHOLDER, _CODE_SPAN.sub(PLACEHOLDER, paragraph))))
        if _is_running_prose(masked):
            yield masked


def parse_plain_text(text: str) -> Iterator[str]:
    """Yield the paragraphs of wrapped `text`, in which underscores mark italics and two hyphens a dash."""
    text = re.sub(r"-{2,}", "—", text.replace("_", "").replace("`", "'"))
    return (paragraph for paragraph in _BLANK_LINE.split(text) if not paragraph.isupper())


def parse_speech_lines(text: str) -> Iterator[str]:
    """Yield each line of `text` as a paragraph, without transcription notes."""
    text = re.sub(r"\[[^\]]*\]|\((?:Applause|Laughter)[^)]*\)", "", text)
    return iter(re.sub(r"-{2,}", "—", text).splitlines())


def parse_gutenberg_books(titles: tuple[str, ...], text: str) -> Iterator[str]:
    """Yield the paragraphs of the books with `titles`, from the concatenated Project Gutenberg books in `text`."""
    for heading, body in re.findall(r"^\*\*\* START OF ([^\n]*)(.*?)^\*\*\* END OF", text, re.S | re.M):
        if any(title in heading for title in titles):
            yield from filter(_SENTENCE_END.search, parse_plain_text(re.sub(r"\[[^\]]*\]|[#=]", "", body)))


def detokenize_text(tokens: str) -> str:
    """Return the space-separated `tokens` with normal spacing and quotation marks."""
    text = re.sub(r"(?<!\S)`+ ?", "“", tokens.replace("''", '"'))
    text = _CLITIC.sub(r"\1", re.sub(r" ([’']) (s|t|re|m|ve|ll|d)\b", r"\1\2", text))
    text = re.sub(r'(“[^"]*)"|" ?([^"]*)"', lambda quoted: (quoted[1] or "“" + quoted[2]) + "”", text)
    text = re.sub(r" +(?=[,.;:?!)\]”%])|(?<=[(\[“$]) +", "", text.replace(" -- ", "—"))
    return re.sub(r"\b(can|gon|wan|got) (not|na|ta)\b", r"\1\2", text)


def _detokenize_prose(paragraphs: Iterable[str]) -> Iterator[str]:
    return filter(_is_running_prose, map(detokenize_text, paragraphs))


def parse_tagged_text(text: str) -> Iterator[str]:
    """Yield the paragraphs of `text`, which has MASC's `word_TAG` tokens."""
    return _detokenize_prose(" ".join(re.findall(r"(\S+)_\S+", paragraph)) for paragraph in _BLANK_LINE.split(text))


def parse_xml_sentences(element: str, text: str) -> Iterator[str]:
    sentences = re.findall(rf"<{element}\b[^>]*>(.*?)</{element}>", text)
    return _detokenize_prose(html.unescape(_TAG.sub("", sentence)) for sentence in sentences)


def parse_wordnet_glosses(text: str) -> Iterator[str]:
    """Yield each definition and example in `text` as a sentence."""
    for gloss in re.findall(r"\| (.*)", text):
        for part in gloss.replace("`", "'").split(";"):
            if part := part.strip(' "'):
                yield part if part[-1] in ".?!" else part + "."


def parse_jargon_file(text: str) -> Iterator[str]:
    """Yield the paragraphs of `text`, without cross-reference braces, sense numbers and labels."""
    for paragraph in _BLANK_LINE.split(re.sub(r"[{}]", "", text)):
        paragraph = re.sub(r"^\s*(\d+\. )?(\[[^\]]*\] )?", "", paragraph)
        if _is_running_prose(paragraph):
            yield paragraph


def parse_metamath_comments(text: str) -> Iterator[str]:
    """Yield the comments in `text`, with formulas and labels as placeholders, and without credits."""
    for comment in re.findall(r"\$\((.*?)\$\)", text, re.S):
        comment = re.sub(r"\((?:Contributed|Revised|Proof|New\s+usage)[^)]*\)", "", comment)
        comment = re.sub(r"`[^`]*`|~\s+\S+|\[\w+\]", PLACEHOLDER, comment).replace("_", "")
        for paragraph in _BLANK_LINE.split(re.sub(r"\s+(?=[,.;:)])", "", comment)):
            # Short comments are formulaic labels: "Lemma for ...", "Deduction form of ...".
            if len(paragraph.split()) >= 25 and _is_running_prose(paragraph):
                yield paragraph


READERS: dict[str, Callable[[str], Iterator[str]]] = {
    "biocreative": partial(parse_xml_sentences, "sentence"),
    "framenet": partial(parse_xml_sentences, "text"),
    "html": parse_html,
    "jargon": parse_jargon_file,
    "lines": parse_speech_lines,
    "metamath": parse_metamath_comments,
    "novels": partial(parse_gutenberg_books, ("SHERLOCK HOLMES", "WAR AND PEACE")),
    "plain": parse_plain_text,
    "tagged": parse_tagged_text,
    "textbooks": partial(parse_gutenberg_books, ("HISTORY OF THE UNITED STATES", "MANUAL OF SURGERY")),
    "wordnet": parse_wordnet_glosses,
}


def read_text(path: Path) -> str:
    content = path.read_bytes()
    return (gzip.decompress(content) if path.suffix == ".gz" else content).decode("utf-8", "replace")


def read_paragraphs(paths: list[Path], reader: str) -> list[str]:
    """Return the distinct paragraphs that `READERS[reader]` finds in `paths`, each on one line."""
    paragraphs = (" ".join(paragraph.split()) for path in paths for paragraph in READERS[reader](read_text(path)))
    return [paragraph for paragraph in dict.fromkeys(paragraphs) if paragraph]
