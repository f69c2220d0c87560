import random

import pytest

PLAIN_PROSE = "We left the house early and walked down to the river, where the boat was waiting for us. " * 20
NAMES = {"a": "We met Zorvane at noon. Later Zorvane left.", "b": "Nobody had seen Zorvane since."}


@pytest.mark.parametrize(
    ("observed", "expected"),
    [
        ("The comittee met in the libary.", "The committee met in the library."),
        ("Unfortunatly it rained.", "Unfortunately it rained."),
        ("WE SAILED AROUND THE WROLD LAST YEAR.", "WE SAILED AROUND THE WORLD LAST YEAR."),
        ("# A Tour Around the Wrold", "# A Tour Around the World"),
        ("She took a fotograf of the house.", "She took a photograph of the house."),
        ("It’s late, and we didnt eat.", "It’s late, and we didn’t eat."),
        ("It is one ofthe best.", "It is one of the best."),
        ("We took th enext train.", "We took the next train."),
        ("It was very diffi cult to see.", "It was very difficult to see."),
        ("We flew to Amsterdm in May.", "We flew to Amsterdam in May."),
        ("It was the goverment's fault.", "It was the government's fault."),
        ("The **Lig**hthuose stood on the cliff.", "The **Lig**hthouse stood on the cliff."),
        ("The color of my neighbr's door.", "The color of my neighbor's door."),
        ("The colour of my neighbr's door.", "The colour of my neighbour's door."),
        ("I will recieve it. You will recieve it.", "I will receive it. You will receive it."),
        ("It is in Febuary. We like Febuary.", "It is in February. We like February."),
    ],
)
def test_misspellings_are_corrected(apply_fixes, observed, expected):
    assert apply_fixes(observed, hints=False) == expected


@pytest.mark.parametrize(
    "source",
    [
        "We organise the harbor and analyze its colour.",
        "My naïve résumé was a façade, and her rôle was coöperative.",
        "Kaelin drew her sword. Kaelin ran.",
        "We dined with the Beechams, and the world’ll know.",
        "We met Marel at noon, and then Marel left.",
        "The tokenizer keeps a hashmap for each websocket.",
        "It had a certain je ne sais quoi about it.",
        "Le train est parti hier soir, parce qu'il neigeait sur la ville.",
        "El tren salió muy tarde porque estaba nevando en la ciudad.",
        "De trein vertrok gisteren erg laat omdat het sneeuwde.",
        "The sign said 기차 and Поезд and 列車 in red.",
    ],
)
def test_correct_text_has_no_findings(find_errors, source):
    assert find_errors(source) == []


def test_a_random_string_is_reported_without_a_fix(check_text):
    [finding] = check_text("I went to the xkqzvw yesterday and it was fine.")
    assert (finding.code, finding.text, finding.fixes) == ("spelling", "xkqzvw", ())


def test_workspace_terms_are_accepted_in_all_inflections(find_errors):
    workspace = {name: f"On day {name} the skerrit was tied up. We sold a skerrit." for name in "abc"} | NAMES
    assert find_errors("Zorvane’s two skerrits lay by the skerrit-shed, with the Zorvanes.", workspace) == []


def test_a_typo_in_a_workspace_or_document_name_is_corrected(apply_fixes):
    assert apply_fixes("So we gave it to Zorvnae.", NAMES) == "So we gave it to Zorvane."
    story = "We met Ysmerel at noon. Then Ysmerel left. I never saw {} again."
    assert apply_fixes(story.format("Ysmeerl")) == story.format("Ysmerel")


def test_a_common_misspelling_is_reported_despite_three_files(find_errors):
    workspace = {name: f"On day {name} we had seperate rooms." for name in "abc"}
    assert find_errors("They went their seperate ways.", workspace) == ["seperate"]


def test_terms_are_learned_from_one_long_file_as_from_several(find_errors):
    rng = random.Random(0)
    nouns = ["boxes", "ropes", "nets", "barrels", "sails", "lamps", "oars", "maps"]
    lines = [f"The skerrit carried {', '.join(rng.sample(nouns, 4))} and a skerrit's crew." for _ in range(900)]
    chapters = {str(chapter): " ".join(lines[chapter::3]) for chapter in range(3)}
    novel = "\n\n".join(chapters.values())
    assert find_errors(chapters["1"], chapters, name="1") == find_errors(novel, {"novel": novel}, name="novel") == []


def test_a_high_error_rate_lowers_the_threshold(find_errors):
    borderline = "We had a dog and a kat. "
    misspelled = "I livd in a smorl howse neer the sea with my muther. One nite it was verry cold and I woz sad. "
    assert find_errors(misspelled + borderline) == [
        "livd",
        "smorl",
        "howse",
        "neer",
        "muther",
        "nite",
        "verry",
        "woz",
        "kat",
    ]
    assert find_errors(PLAIN_PROSE + borderline) == []


def test_the_english_setting_enforces_one_dialect(apply_fixes):
    assert apply_fixes("The colour of the center.", english="us") == "The color of the center."
    assert apply_fixes("The colour of the center.", english="gb") == "The colour of the centre."


def test_user_words_are_accepted_and_suggested(find_errors, apply_fixes):
    assert find_errors("The wrold’s wrolds met in the Wrold.", user_words=frozenset({"wrold"})) == []
    assert apply_fixes("Then we met Ysmeerl.", user_words=frozenset({"Ysmerel"})) == "Then we met Ysmerel."


def test_a_short_word_with_a_probable_correction_is_reported(apply_fixes):
    assert apply_fixes("He said that he wud come.") == "He said that he would come."


def test_a_dropped_g_is_accepted_with_its_apostrophe(find_errors):
    assert find_errors("We were runnin' and singin’ all night.") == []
    assert find_errors("We were runnin all night.") == ["runnin"]


def test_a_name_with_a_doubled_letter_near_its_end_is_a_variant(find_errors):
    text = "We met Elara at noon. Then Elara left, and I followed Elara home. I never saw Elarra again."
    assert find_errors(text) == ["Elarra"]


@pytest.mark.parametrize("misspelling", ["beleive", "accomodate", "teh", "tommorow", "Febuary", "adress"])
def test_a_habitual_misspelling_is_reported_until_it_is_listed(find_errors, misspelling):
    workspace = {str(day): f"On day {day} we wrote {misspelling} again. " * 3 for day in range(12)}
    source = "".join(f"We wrote {misspelling} on day {day}. " for day in range(20))
    assert find_errors(source) == find_errors(source, workspace) == [misspelling] * 20
    assert find_errors(source, workspace, user_words=frozenset({misspelling})) == []


def test_a_habitual_misspelling_is_corrected_to_the_dictionary_word(apply_fixes):
    workspace = {str(day): f"We will recieve the letter on day {day}. You recieved it." for day in range(12)}
    source = "We will recieve the letter. You recieved it. " * 5
    assert apply_fixes(source, workspace, hints=False) == source.replace("reciev", "receiv")


@pytest.mark.parametrize("term", ["rustc", "kubelet", "impl", "subobject", "sharding", "Braden", "Kirstie", "Nuxt"])
def test_a_frequent_term_or_name_is_learned(find_errors, term):
    workspace = {str(day): f"On day {day} we asked {term} for help." for day in range(12)}
    assert find_errors(f"We asked {term} again.", workspace) == []
    assert find_errors(f"We asked {term} again. " * 8) == []


@pytest.mark.parametrize(
    "unrelated_text",
    [
        "We saw Micheal, Jonh, Sarha, Elizabth, Jenifer, Stevn, Margret and Willaim at the party.",
        "I livd in a smorl howse neer the sea with my muther. One nite it was verry cold and I woz sad.",
        "She was alone. He was alone too, and they were alone together. " * 10,
    ],
)
def test_findings_on_names_do_not_depend_on_unrelated_text(find_errors, unrelated_text):
    source = "We met Marlen and Brannoc at the gate. Kaelith spoke to Elowyn."
    assert set(find_errors(f"{source}\n\n{unrelated_text}")).isdisjoint({"Marlen", "Brannoc", "Kaelith", "Elowyn"})
