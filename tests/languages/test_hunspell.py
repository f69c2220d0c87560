import random

import pytest
from rapidfuzz.distance import OSA

from ngram_ls.errors import NgramError
from ngram_ls.spelling.hunspell import HunspellDictionary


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
    assert list(HunspellDictionary(path, "xx").files.iterate_words("über")) == ["überall", "Übertrag"]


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
    forms = dict.fromkeys(dictionary.files.iterate_words(prefix))
    assert list(filter(dictionary.is_suggestible, forms)) == expected


def test_flags_are_bytes_in_a_utf8_affix_file(tmp_path):
    (tmp_path / "xx.aff").write_bytes(b"SET UTF-8\nSFX \xd5 Y 1\nSFX \xd5 0 ban .\nSFX \xe9 Y 1\nSFX \xe9 0 ben .\n")
    (tmp_path / "xx.dic").write_bytes("2\nház/".encode() + b"\xd5\nkert/\xe9\n")
    files = HunspellDictionary(tmp_path / "xx.dic", "xx").files
    assert [*files.iterate_words("ház"), *files.iterate_words("ker")] == ["ház", "házban", "kert", "kertben"]


@pytest.mark.parametrize("prefix", ["sch", "schri", "schrij", "schrijv"])
def test_input_and_output_conversions_are_applied(tmp_path, write_dictionary, prefix):
    affixes = "SET UTF-8\nTRY ĳev\nICONV 1\nICONV ij ĳ\nOCONV 1\nOCONV ĳ ij\n"
    dictionary = HunspellDictionary(write_dictionary(tmp_path / "xx.dic", "schrĳven", affixes=affixes), "xx")
    assert list(dictionary.files.iterate_words(prefix)) == ["schrijven"]
    assert [candidate.word for candidate in dictionary.suggest_corrections("schriven")] == ["schrijven"]


def test_turkish_letter_case(tmp_path, write_dictionary):
    path = write_dictionary(tmp_path / "tr.dic", "İstinye ıstakoz", affixes="SET UTF-8\nLANG tr_TR\n")
    files = HunspellDictionary(path, "tr").files
    assert [list(files.iterate_words(prefix)) for prefix in ("İst", "Ist")] == [["İstinye"], ["ıstakoz"]]


@pytest.mark.parametrize(("options", "flags"), [("", "Nn"), ("AF 2\nAF N\nAF Nn\n", "2")])
def test_an_unsuggested_word_is_correct_but_is_no_correction(tmp_path, write_dictionary, options, flags):
    affixes = f"SET UTF-8\nTRY ao\nNOSUGGEST n\n{options}SFX N Y 1\nSFX N 0 s .\n"
    dictionary = HunspellDictionary(write_dictionary(tmp_path / "xx.dic", f"bad/{flags} bods", affixes=affixes), "xx")
    assert dictionary.contains_word("bads")
    assert [candidate.word for candidate in dictionary.suggest_corrections("buds")] == ["bods"]
