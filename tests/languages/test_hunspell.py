import random

import pytest
from rapidfuzz.distance import OSA

from ngram_ls.errors import NgramError
from ngram_ls.spelling.hunspell import HunspellDictionary
from ngram_ls.spelling.hunspell_files import HunspellFiles


def test_corrections_match_a_scan_of_the_word_list(tmp_path, write_dictionary):
    generator = random.Random(0)
    words = sorted({"".join(generator.choices("aen", k=generator.randint(2, 6))) for _ in range(200)})
    dictionary = HunspellDictionary(write_dictionary(tmp_path / "xx.dic", " ".join(words)), "xx")
    for _ in range(30):
        word = "".join(generator.choices("aen", k=generator.randint(2, 7)))
        expected = {other for other in words if OSA.distance(word, other) == 1}
        assert {candidate.word for candidate in dictionary.suggest_corrections(word)} == expected


@pytest.mark.parametrize(
    ("options", "allowed_flags", "forbidden_flags"),
    [
        ("NOSUGGEST n", "ab", "an"),
        ("FLAG long\nNOSUGGEST nx", "anxb", "abnx"),
        ("FLAG num\nNEEDAFFIX 12", "1,123", "1,12"),
        ("AF 2\nAF ab # 1\nAF an # 2\nONLYINCOMPOUND n", "1", "2"),
    ],
)
def test_stems_with_an_unsuggested_flag_are_skipped(
    tmp_path, write_dictionary, options, allowed_flags, forbidden_flags
):
    words = f"überall/{allowed_flags} überall/{forbidden_flags} Übertrag übern/{forbidden_flags} anders"
    path = write_dictionary(tmp_path / "xx.dic", words, "ISO8859-1", f"SET {{encoding}}\n{options}\n")
    assert list(HunspellFiles(path).iterate_words("über")) == ["überall", "Übertrag"]


def test_hunspells_own_name_for_an_encoding(tmp_path, write_dictionary):
    path = write_dictionary(tmp_path / "bg.dic", "книга", "cp1251", "SET microsoft-cp1251\n")
    assert HunspellDictionary(path, "bg").contains_words(["книга", "кнеига", "größe"]).tolist() == [True, False, False]


def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path, write):
    write(tmp_path, {"xx.aff": "\ufeffSET UTF-8\r\nTRY äbc\r\n", "xx.dic": "\ufeff2\r\nbäche\r\nbächlein\r\n"})
    dictionary = HunspellDictionary(tmp_path / "xx.dic", "xx")
    assert [candidate.word for candidate in dictionary.suggest_corrections("bche")] == ["bäche"]
    assert list(dictionary.files.iterate_words("bäc")) == ["bäche", "bächlein"]


def test_an_unknown_encoding_names_the_file(tmp_path, write_dictionary):
    path = write_dictionary(tmp_path / "xx.dic", "a", affixes="SET ISCII-DEVANAGARI\n")
    with pytest.raises(NgramError, match=r"xx\.aff: has the unsupported encoding"):
        HunspellDictionary(path, "xx").contains_word("a")


AFFIX_RULES = """SET UTF-8
NEEDAFFIX h
FORBIDDENWORD !
ONLYINCOMPOUND o
PFX V Y 1
PFX V 0 ver .
SFX J Y 3
SFX J n ung ern
SFX J en ung [^r]en
SFX J n ungs/o ern
SFX T N 1
SFX T en t en
"""


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        ("Sich", ["Sichern", "Sicherung"]),
        ("Sicheru", ["Sicherung"]),
        ("Wohn", ["Wohnung"]),
        ("teil", ["teilt", "teilen", "teilung"]),
        ("vertei", ["verteilen", "verteilung"]),
        ("geh", ["gehen"]),
    ],
)
def test_affixed_forms_are_generated(tmp_path, write_dictionary, prefix, expected):
    words = "Sichern/J Wohnen/Jh teilen/VJT gehen/J gehung/!"
    dictionary = HunspellDictionary(write_dictionary(tmp_path / "xx.dic", words, affixes=AFFIX_RULES), "xx")
    assert list(dictionary.files.iterate_words(prefix)) == expected
    assert dictionary.contains_words(expected).all()
