"""Unpacking, reading and choosing words, with no downloads."""

import hashlib
import zipfile

import pytest

from models.recipe.corpus import Corpus
from models.recipe.dialects import pair_us_spellings
from models.recipe.dictionaries import Dictionaries
from models.recipe.lexicon import starts_with_vowel_sound
from models.recipe.packages import Package, PackageCache, load_packages
from models.recipe.prose import READERS
from models.recipe.words import choose_words
from ngram_ls.errors import NgramError
from ngram_ls.text.mask_codes import PLACEHOLDER


def create_wheel_cache(directory, sha256=None):
    with zipfile.ZipFile(directory / "wheel", "w") as wheel:
        for name in ("data/b.txt", "data/a.txt", "setup.py"):
            wheel.writestr(name, name)
    sha256 = sha256 or hashlib.sha256((directory / "wheel").read_bytes()).hexdigest()
    (directory / "wheel").rename(directory / sha256)
    return PackageCache(directory, {"sample": Package("sample", "pip", "1.0", sha256, "MIT", [], ["*.txt"], [])})


def test_unpacks_only_matching_files(tmp_path):
    cache = create_wheel_cache(tmp_path)
    assert [path.read_text() for path in cache.find_files("sample", "*")] == ["data/a.txt", "data/b.txt"]
    assert [path.name for path in cache.find_files("sample", "*", "*/a.txt")] == ["b.txt"]
    with pytest.raises(NgramError, match="no file that matches"):
        cache.find_files("sample", "*.py")


def test_refuses_an_archive_that_is_not_the_pinned_one(tmp_path):
    with pytest.raises(NgramError, match="not the pinned one"):
        create_wheel_cache(tmp_path, "0" * 64).find_files("sample", "*")


def test_every_package_is_pinned_and_has_known_readers():
    for package in load_packages().values():
        assert len(bytes.fromhex(package.sha256)) == 32
        assert package.build_download_command()[-1].endswith(package.version)
        assert {part["reader"] for part in package.prose} <= READERS.keys()


@pytest.mark.parametrize(
    ("reader", "source", "expected"),
    [
        ("html", "<p>Next</p><p>Call <code>f(x)</code> when <em>it&#39;s</em> time to stop.<pre>x</pre>",
         [f"Call {PLACEHOLDER} when it's time to stop."]),
        ("plain", "CHAPTER I\n\nIt was _so_--late.", ["It was so—late."]),
        ("lines", "We will win. (Applause.)", ["We will win. "]),
        ("tagged", "We_PRP do_VBP n't_RB know_VB what_WP to_TO say_VB ._.", ["We don't know what to say."]),
        ("framenet", "<text>It 's a very nice `` old red hat '' for all of us .</text>",
         ["It's a very nice “old red hat” for all of us."]),
        ("wordnet", '001 n | a pet; "the dog barked"  ', ["a pet.", "the dog barked."]),
        ("novels", "Legal terms go in here first.\n*** START OF WAR AND PEACE\n\nThe prince said no more.\n*** END OF",
         ["The prince said no more.\n"]),
    ],
)  # fmt: skip
def test_readers_keep_running_prose(reader, source, expected):
    assert list(READERS[reader](source)) == expected


def test_a_long_sentence_counts_once_and_a_short_one_each_time():
    text = "Yes. This sentence stands in every one of the manuals."
    corpus = Corpus.from_masks({("one", "manuals"): text, ("two", "manuals"): text})
    assert corpus.count_sources()["yes"] == 2
    assert corpus.count_sources()["manuals"] == 1


def test_pairs_spellings_by_rule():
    american = {"color", "center", "organize", "traveled", "anemia", "for"}
    assert pair_us_spellings({"colour", "centre", "organise", "travelled", "anaemia", "maths"}, american) == {
        "colour": "color",
        "centre": "center",
        "organise": "organize",
        "travelled": "traveled",
        "anaemia": "anemia",
    }


def test_many_sources_make_a_word_unless_it_is_a_known_misspelling():
    scowl = {name: {} for name in ("british_z", "variant_1", "variant_2", "variant_3", "british_variant_1")} | {
        "english": {"the": 10, "London": 35, "London's": 35, "um": 50, "zyme": 70},
        "american": {"color": 10},
        "british": {"colour": 10},
    }
    texts = {(str(number), "manuals"): "The backend recieve London" for number in range(4)}
    corpus = Corpus.from_masks(texts | {("novel", "fiction"): "The Frodo"})
    words = choose_words(Dictionaries(scowl, set(), set(), set(), {"recieve"}, {}, {}), corpus, {"alot": 0.1})
    assert words.dictionary_words == {"the", "london", "color", "colour", "backend"}
    assert {"um", "zyme"} <= words.extended_words
    assert not {"recieve", "alot", "frodo", "london's"} & set(words.vocabulary.words)
    assert (words.us_only, words.us_spellings, words.proper_nouns) == ({"color"}, {"colour": "color"}, {"london"})
    assert words.forms["london"] == "London"


def test_vowel_sounds_of_words_that_cmudict_lacks():
    vowels = ["SSH", "HTTP", "npm", "unindexed", "honourably"]
    consonants = ["URL", "SCUBA", "unicode", "eukaryote"]
    assert [form for form in vowels + consonants if starts_with_vowel_sound(form, None)] == vowels
