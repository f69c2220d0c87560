"""The words that label a secret, such as "password" and "recovery phrase", in several languages."""

import re
from collections.abc import Iterator

from ngram_ls.text.word_spans import WordSpans

# Every ASCII label has a word that starts with one of these.
_LABEL_PREFIXES = (
    *("pass", "pw", "pin", "secret", "key", "token", "code", "phrase", "seed", "mnemonic", "words", "answer", "api"),
    *("credential", "login", "kennwort", "wachtwoord", "contrase", "senha", "senord", "salasana", "heslo", "mot de"),
    *("combination", "wifi", "adgangskode", "p/w", "codice", "parola", "clave"),
)
_NON_ASCII_LABELS = (
    "hasło",
    "jelszó",
    "şifre",
    "пароль",
    "κωδικός",
    "密码",
    "密碼",
    "パスワード",
    "비밀번호",
    "كلمة المرور",
)
_NON_ASCII_SUFFIXES = [suffix for label in _NON_ASCII_LABELS for suffix in {label[1:], label[1:].upper()}]
_LOCK = r"alarm|door|garage|gate|keypad|lock|lockbox|padlock|safe|vault|wi-?fi"
_PASSWORD_LABEL = (
    r"pass[ -]?(?:word|phrase|code|key)|passwd|pwd?|p/w|mot de passe|[^\W\d_]{0,20}passwor[dt]|kennwort|wachtwoord"
    rf"|contrase[ñn]a|senha|lösenord|salasana|heslo|passord|adgangskode|{'|'.join(_NON_ASCII_LABELS)}"
    r"|(?:api|access|secret|private|licen[cs]e|product|recovery|encryption|wi-?fi|wpa2?|network|master)[ _-]?key"
    r"|(?:ssh|vault|signing) key|answer to (?:my|the|our) (?:secret|security) question|code secret|codice segreto"
    r"|(?:api|access|auth|bearer|secret|refresh)[ _-]?token|(?:api|app|client|shared)[ _-]?secret"
    rf"|(?:access|backup|entry|pin|recovery|secret|security|unlock|{_LOCK})[ -]codes?|(?:{_LOCK}) combination"
    rf"|(?:code|combination) (?:for|to|of|on) (?:the|my|our) (?:\w{{1,20}} )?(?:{_LOCK})"
    r"|(?:secret|security) (?:answer|word)|(?-i:PIN)"
)
_PHRASE_LABEL = r"(?:recovery|seed|secret|backup|mnemonic|wallet)[ -](?:phrase|words|seed|mnemonic)"
# Common words that are labels only as the key of a field, or before a value that is no ordinary word.
_FIELD_LABEL = (
    r"(?:password|passcode|credential)s|pins?|pass|secret|token|seed|mnemonic|login details|logins?|code ?word"
    r"|key ?phrase|wifi|parola|clave"
)
_LABEL = re.compile(
    rf"(?<![^\W_])(?:(?P<phrase>{_PHRASE_LABEL})|{_PASSWORD_LABEL}|(?P<field>{_FIELD_LABEL}))(?![^\W_])", re.IGNORECASE
)
_MAX_LABEL_LENGTH = 32
"""How far back the start of a compound label is searched."""


def find_labels(source: str, words: WordSpans) -> Iterator[re.Match[str]]:
    """Yield the labels in `source`. The group "phrase" is set for a recovery phrase, and "field" for a common word."""
    offsets = words.find_prefixes(_LABEL_PREFIXES)
    offsets += [match.start() for match in re.finditer("sswor", source)]  # As in "wifiPassword".
    if not source.isascii():
        # A search for one character is many times faster than one for a string.
        suffixes = [suffix for suffix in _NON_ASCII_SUFFIXES if max(suffix) in source]
        offsets += [match.start() for suffix in suffixes for match in re.finditer(suffix, source)]
    end = 0
    for offset in sorted(offsets):
        # A label starts in the word at `offset`, or in the word before it.
        word_start = _find_word_start(source, offset)
        for start in (_find_word_start(source, max(0, word_start - 1)), word_start):
            if start >= end and (label := _LABEL.match(source, start)):
                end = label.end()
                yield label


def _find_word_start(source: str, offset: int) -> int:
    limit = max(0, offset - _MAX_LABEL_LENGTH)
    while offset > limit and source[offset - 1].isalpha():
        offset -= 1
    return offset
