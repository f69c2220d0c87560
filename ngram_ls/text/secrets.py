"""Detection of passwords and recovery phrases. They are masked as inline code is, so no model or cache holds them."""

import re
from collections.abc import Iterator

from ngram_ls.text.mask_codes import CONTINUATION, PLACEHOLDER
from ngram_ls.text.recovery_phrases import STOP_WORDS, find_recovery_phrases
from ngram_ls.text.secret_labels import find_labels
from ngram_ls.text.word_spans import WordSpans

Span = tuple[int, int]

_CONTEXT_LENGTH = 80
"""The characters before a label that are searched for its key or value: about one line."""

_CLOSING_MARKUP = r"""(?:[*_}\]"'”’]|</[a-z]{1,6}>){0,4}"""
_GAP = r"(?:[ \t~]{1,8}\n?|\n)[ \t>]{0,8}"
# The words that say which secret is meant: "for the bank", "that Tom gave me", "(old)", "#2".
_QUALIFIER = (
    rf"(?: ?\([^()\n]{{1,40}}\)|, \w+ [^,.\n]{{1,40}},| #?\d\d?| (?:here|there|hint|number|wi-?fi)|{_GAP}"
    r"(?:for|to|of|on|at|in|from|that|which|I|we|you|s?he|they|für|pour|para|per|voor|d[eou]|del|от|для)"
    rf"(?:{_GAP}[^\s:=,;]*[\w*]){{1,8}}?)??"
)
_FIELD_SEPARATOR = re.compile(
    rf"(?:{_CLOSING_MARKUP}{_QUALIFIER}{_CLOSING_MARKUP}"
    r"(?:[ \t]*(?:::(?=\s)|:(?!:)|=>?|：|\||→|->|[–—…]|\.\.\.|\t)| -+ |\n: )|</t[dh]>\s{0,20}<td>| & (?=.{1,80}\\\\))"
    rf"{_CLOSING_MARKUP}[ \t]*"
)
_COPULA = re.compile(
    rf"{_CLOSING_MARKUP}{_QUALIFIER}(?:['’]s|\?(?:{_GAP}it(?:['’]s| is))?|{_GAP}"
    r"(?:(?:has been |has |was |is )?(?:changed|set|reset) to|is|was|are|(?:will|would|should) be|remains|became"
    r"|(?:used|turned out) to be|(?<=hasło )to|(?<=salasana )on|ist|lautet|heißt|est|es|é|è|är|er|je|это))"
    rf"(?:{_GAP}(?:now|still|just|always|currently|probably|actually|simply|apparently|literally)\b)?"
    rf"(?::\n(?=\n)|\n(?=\n(?:>|\S+$))|:?){_GAP}",
    re.IGNORECASE | re.MULTILINE,
)
_CHANGED_TO = re.compile(rf"{_QUALIFIER}{_GAP}(?:to|as){_GAP}")
_JUXTAPOSITION = re.compile(rf"{_CLOSING_MARKUP},?{_GAP}\(?")
_NEXT_LINE = re.compile(
    rf"{_CLOSING_MARKUP}[ \t]*\n(?:[-=~]*[ \t]*\n){{0,2}}[ \t>]*(?:[-*+] )?(?P<value>.{{1,400}})$", re.M
)
_VALUE = re.compile(r"""[*_]{0,3}(?P<quoted>["“„«'‘][^"“”»'’\n]{1,200}["“”»'’])|\S{0,200}[^\s.,;:!?)]""")
_FIELD_VALUE = re.compile(r"(?:[^\n|.!?]|[.!?](?!\s|\Z)){1,400}")
_PHRASE_VALUE = re.compile(r"(?:[^\n.!?]|(?<=\d)\.|\n(?=[ \t]*[a-z\d])){1,400}")
_PRECEDING_VALUE = re.compile(
    r"(\S{4,})\s(?:(is|was|as|for|(?:when|if) (?:it asks|asked|prompted) for)"
    r"\s(?:my|our|the|your|his|her|their)\s|\((?:the |my )?)(?:[\w-]+\s){0,2}\Z"
)
_CLAUSE_END = re.compile(r"""[*_}"'”’]*(?:[.,;!)<]|[ \t]*$| and\b)""", re.MULTILINE)
_NEXT_WORD = re.compile(r"(?: /)? ([^\s.,;:!?)]{2,40})")
_SECOND_VALUE = re.compile(r"(?:,| and| /) ([^\s.,;]{4,100})")
_PREPOSITION = re.compile(r"\s(?:by|to|in|into|with|among|between|across|against|from|over|at|on|as)\b")
# The entries below a heading such as "Passwords": "- Bank: VALUE".
_SECTION_START = re.compile(rf"{_CLOSING_MARKUP}:?{_CLOSING_MARKUP}[ \t]*\n(?:[-=~]{{3,}}\n)?")
_SECTION_ENTRY = re.compile(r"\n?[ \t]*[^\s#][^\n:=]{0,40}?(?:[:=]| [-–—])[*_]{0,2}[ \t]+(.{1,100})(?:\n|\Z)")
_FIELD_PREFIX = re.compile(r"(?:^|[|,;/(])[\W\d]*(?:[^\s,;]+ ){0,3}\W*\w*\Z")
_GENERIC_SUBJECT = re.compile(r"\b(?:an?|any|each|every|no|if|when|whether|unless) (?:[\w-]+ ){0,2}\Z", re.IGNORECASE)
_DELIMITER_ROW = r"[ \t|:]*+-[-+|: ]*+$"
_TABLE_ROWS = re.compile(rf".*+\n{_DELIMITER_ROW}\n((?:(?!{_DELIMITER_ROW})(?=.*\|).*+\n?)++)", re.M)
_HEADER_ROW = re.compile(r"[\w-]+(?: [\w-]+)?(?:(?:,|\t+)[\w-]+(?: [\w-]+)?)+")
_DELIMITED_ROWS = {
    "\t": re.compile(r".*\n((?:(?=.*\t).*\n?)++)"),
    ",": re.compile(r".*\n((?:(?=.*,\S).*\n?)++)"),
}
_CHANGE_VERB = re.compile(r"\b(?:chang\w+|(?:re)?set\w*|updat\w+) (?:my|our|the|his|her|their) ", re.IGNORECASE)
_CHUNK = re.compile(r"\S+")
_LETTERS = re.compile(r"[^\W\d_]+")

# Words that follow "password is" in prose about passwords.
_PREDICATES = frozenset(
    """about after also always another anything bad before being best blank both case correct easy either empty
    enough ever false fine first given good hard here hidden incorrect invalid just kept known last left less like
    long longer lost made mandatory more most much must necessary neither never none nothing null often okay once only
    optional other over part present public quite rather read really right safe same secret secure sent short shorter
    shown simple some something sometimes still stolen strong stronger such taken that then there this true under
    unique unknown valid very weak weaker what when where will within without written wrong you forgotten chosen
    important essential crucial critical vital different difficult private sufficient insecure unsafe common complex
    anyone someone today yesterday tomorrow now again popular foolish older newer upstairs
    random mine yours ours theirs free dead held split nowhere plaintext two three four five six seven
    eight nine ten twelve sixteen twenty wichtig sicher falsch geheim difficile importante obligatoire segura""".split()  # noqa: SIM905
)
_PREDICATE_SUFFIXES = ("ed", "ly", "ing", "able", "ible", "ive", "ous")
_MIN_VALUE_LENGTH = 4
"""That of the shortest PIN."""
_MAX_VALUE_WORD_COUNT = 4
"""More words after a label are a sentence, not a passphrase."""
_MIN_PHRASE_WORD_COUNT = 12
"""That of the shortest BIP-39 recovery phrase."""
# Nearly every English word of ten letters or more has one of these affixes, and few run-together words do.
_AFFIXED_WORD = re.compile(
    r"(?:un|in|dis|auto)\w+"
    r"|\w+(?:[st]ion|ment|ity|[ae]nc[ey]|[ae]nt|[aeo]ry|ure|ism|ness|less|ous|al|ic|[et]or|(?:met|act|ist|ain|ifi)er|ate|ship|out|en|s)"
)
_MIN_COMPOUND_LENGTH = 10
"""A shorter run of lower-case letters is probably one word."""
_MAX_PREDICATE_LENGTH = 13
"""A longer word with a predicate's suffix may be a password, unless _AFFIXED_WORD matches it."""


def mask_secrets(source: str, mask: str) -> str:
    """Return `mask` with the secrets of `source` masked. `source` has LF line ends.

    Each chunk of a secret is one PLACEHOLDER and then CONTINUATION, unlike inline code, whose text may be learned.
    """
    source = source.replace("\N{NO-BREAK SPACE}", " ").replace("\N{NARROW NO-BREAK SPACE}", " ")
    words = WordSpans(source)
    parts = []
    offset = 0
    for start, end in sorted([*_find_labelled_secrets(source, words), *find_recovery_phrases(source, words)]):
        start = max(start, offset)
        parts += [
            mask[offset:start],
            _CHUNK.sub(lambda chunk: PLACEHOLDER.ljust(len(chunk[0]), CONTINUATION), mask[start:end]),
        ]
        offset = max(offset, end)
    return "".join([*parts, mask[offset:]])


def _find_labelled_secrets(source: str, words: WordSpans) -> Iterator[Span]:
    # A label inside a table or section does not start another, which would take quadratic time.
    table_start = table_end = 0
    for label in find_labels(source, words):
        context_start = max(0, label.start() - _CONTEXT_LENGTH)
        prefix = source[context_start : label.start()]
        line_prefix = prefix.rpartition("\n")[2]
        is_key = bool(_FIELD_PREFIX.search(line_prefix))
        can_be_heading = label.start() >= table_end or label.start() < table_start
        if can_be_heading and (
            spans := _find_column_cells(source, label) or _find_section_values(source, label, is_key)
        ):
            table_start = source.rfind("\n", 0, spans[0][0])
            table_end = spans[-1][1]
            yield from spans
        elif span := _find_field_value(source, label, is_key):
            yield span
        else:
            prefix = prefix.replace("\n", " ")
            if span := _find_sentence_value(source, label, prefix, is_key):
                yield span
            value = None if label["field"] else _PRECEDING_VALUE.search(prefix)
            next_word = _NEXT_WORD.match(source, label.end())  # A noun makes the label a modifier: "password problem".
            if value and (not next_word or _is_prose_word(next_word[1])) and _is_preceding_value(value):
                yield context_start + value.start(1), context_start + value.end(1)


def _is_preceding_value(value: re.Match[str]) -> bool:
    """Return whether the match of "VALUE is my", "VALUE for the" or "VALUE (" before a label has a secret."""
    return not _is_prose_word(value[1].lower()) if value[2] in ("is", "was", "as") else _is_distinctive(value[1])


def _find_column_cells(source: str, label: re.Match[str]) -> list[Span]:
    """Return the cells below `label` if it is in the header row of a table with pipes, tabs or commas."""
    line_start = source.rfind("\n", max(0, label.start() - 400), label.start()) + 1
    if label.start() - line_start > 400 or (label["field"] and label[0].lower() in ("token", "seed", "login", "wifi")):
        return []
    line = source[line_start : label.end() + 400].partition("\n")[0]
    if "|" in line:
        delimiter = "|"
        table = _TABLE_ROWS.match(source, line_start)
    else:
        delimiter = "\t" if "\t" in line else ","
        is_header = delimiter in line and _HEADER_ROW.fullmatch(line)
        table = _DELIMITED_ROWS[delimiter].match(source, line_start) if is_header else None
    if not table:
        return []
    column_index = source.count(delimiter, line_start, label.start())
    offset = table.start(1)
    cells = []
    for row in table[1].split("\n"):
        if len(columns := row.split(delimiter)) > column_index:
            start = offset + sum(len(column) + 1 for column in columns[:column_index])
            cells.append((start, start + len(columns[column_index])))
        offset += len(row) + 1
    return cells


def _find_section_values(source: str, label: re.Match[str], is_key: bool) -> list[Span]:
    """Return the values of the "Name: VALUE" lines below a heading that ends with a plural `label`."""
    spans = []
    entry = _SECTION_START.match(source, label.end()) if is_key and label[0].lower().endswith("s") else None
    while entry and (entry := _SECTION_ENTRY.match(source, entry.end())) and _is_short_value(entry[1]):
        spans.append(entry.span(1))
    return spans


def _is_field_value(text: str, label: re.Match[str]) -> bool:
    words = text.lower().split()
    is_phrase = label[0].lower() in ("seed", "mnemonic") and len(words) >= _MIN_PHRASE_WORD_COUNT
    return _is_short_value(text) or (is_phrase and STOP_WORDS.isdisjoint(words))


def _is_short_value(text: str) -> bool:
    words = text.lower().split()
    return len(words) <= _MAX_VALUE_WORD_COUNT and STOP_WORDS.isdisjoint(words)


def _find_field_value(source: str, label: re.Match[str], is_key: bool) -> Span | None:
    """Return the value in "Password: VALUE", or on the line below. `is_key` is whether `label` starts a field."""
    separator = _FIELD_SEPARATOR.match(source, label.end())
    offset = separator.end() if separator else label.end()
    if next_line := _NEXT_LINE.match(source, offset):
        words = next_line["value"].split()
        is_value = len(words) == 1 or (
            STOP_WORDS.isdisjoint(map(str.lower, words))
            and (not label["field"] or len(words) >= _MIN_PHRASE_WORD_COUNT)
        )
        is_below_key = "\n" in (gap := source[offset + 1 : next_line.start("value")]) or gap.startswith("  ")
        is_value = is_value and bool(separator or (is_key and is_below_key))
        return next_line.span("value") if is_value and not next_line["value"].endswith(".") else None
    if not separator or not (value := (_PHRASE_VALUE if label["phrase"] else _FIELD_VALUE).match(source, offset)):
        return None
    words = value[0].split()
    if label["field"]:
        return value.span() if is_key and _is_field_value(value[0], label) else None
    if is_key and words and words[0].lower() not in ("a", "an", "the", "it", "if", "this", "how", "why"):
        return value.span()
    return _match_value(source, offset, label)


def _find_sentence_value(source: str, label: re.Match[str], prefix: str, is_key: bool) -> Span | None:
    """Return the value in "the password is VALUE" or "with password VALUE". `prefix` is the text before `label`."""
    copula = _COPULA.match(source, label.end())
    if not copula and not label["field"] and _CHANGE_VERB.search(prefix):
        copula = _CHANGED_TO.match(source, label.end())
    if not (gap := copula or _JUXTAPOSITION.match(source, label.end())):
        return None
    if not (span := _match_value(source, gap.end(), label, is_multiword=bool(copula))):
        return None
    words = source[span[0] : span[1]].split()
    is_generic = _GENERIC_SUBJECT.search(prefix)
    is_final = _CLAUSE_END.match(source, span[1])
    if label["field"]:
        is_value = copula and not is_generic and _is_distinctive(words[-1]) and (is_final or words[-1].isalnum())
        return span if is_value and (len(words) == 1 or "/" in words) else None
    is_quoted = words[0][0] in "\"'“„«‘"
    if is_quoted or _is_compound(words[0]):
        return span
    if copula:
        is_prose = is_generic or (len(words) == 1 and _PREPOSITION.match(source, span[1]) and len(words[0]) < 7)
        return None if is_prose and words[0].islower() and words[0].isalpha() else span
    is_after_key = is_key and is_final and gap[0][0] in "*]}<"
    is_name = words[0][0].isupper() and (label[0].islower() or label[0] == "PIN") and not is_generic
    return span if is_after_key or is_name or (is_final and _is_distinctive(words[0]) and not prefix.strip()) else None


def _match_value(source: str, offset: int, label: re.Match[str], is_multiword: bool = False) -> Span | None:
    """Return the quotation, word or phrase at `offset`, unless it reads as the rest of a sentence."""
    if not (value := _VALUE.match(source, offset)) or len(value[0]) < _MIN_VALUE_LENGTH - bool(label["phrase"]):
        return None
    if value["quoted"]:
        return value.span()
    if value[0].lower() in STOP_WORDS or _is_prose_word(value[0].strip("*_")):
        return None
    end = value.end()
    if label[0].lower() in ("credentials", "login details") and (pair := _SECOND_VALUE.match(source, end)):
        return pair.span(1)
    if label[0].lower().endswith(("phrase", "words", "seed")) and (phrase := _PHRASE_VALUE.match(source, offset)):
        for word in _LETTERS.finditer(source, end, phrase.end()):
            if word[0] in STOP_WORDS:
                break
            end = word.end()
    elif is_multiword:
        for _ in range(_MAX_VALUE_WORD_COUNT - 1):
            if not (next_word := _NEXT_WORD.match(source, end)) or _is_prose_word(next_word[1]):
                break
            end = next_word.end()
        end = end if _CLAUSE_END.match(source, end) else value.end()
    return offset, end


def _is_prose_word(word: str) -> bool:
    is_predicate = word.islower() and word.isalpha() and word.endswith(_PREDICATE_SUFFIXES)
    is_long = len(word) > _MAX_PREDICATE_LENGTH and not _AFFIXED_WORD.fullmatch(word)
    is_hyphenated = word.islower() and word.count("-") == 1 and word.endswith(_PREDICATE_SUFFIXES)
    return word in STOP_WORDS or word in _PREDICATES or is_hyphenated or (is_predicate and not is_long)


def _is_compound(word: str) -> bool:
    """Return whether `word` looks like a password wherever it stands: words run together, or letters with digits."""
    if word.isalpha() and word.islower():
        return len(word) >= _MIN_COMPOUND_LENGTH and not _AFFIXED_WORD.fullmatch(word) and not _is_prose_word(word)
    return word.isalnum() and not word.isalpha() and not word.isdigit()


def _is_distinctive(word: str) -> bool:
    return _is_compound(word) or (word.istitle() and not _is_prose_word(word.lower()))
