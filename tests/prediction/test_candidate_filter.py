import pytest


@pytest.mark.parametrize(
    ("sentence", "typo"), [("She looked out of the widnow.", "widnow"), ("We will soon recieve it.", "recieve")]
)
def test_typo_in_corpus_or_document_is_not_suggested(create_editor, sentence, typo):
    for prefix_length in (0, 2, 4):
        text = sentence[: sentence.index(typo) + prefix_length]
        assert typo not in create_editor(sentence).get_words(text)
        assert typo not in create_editor(a=sentence).get_words(f"{sentence} {text}", name="a")
        assert typo[prefix_length:] not in create_editor().get_ghost_text(f"{sentence} {text}", ghost_text="bold")


def test_misspelling_in_three_files_is_not_suggested(create_editor):
    editor = create_editor("It is definately late.", "She was definately there.", "We definately agree.")
    assert "definately" not in editor.get_words("It is defin")


def test_misspelled_name_is_not_suggested(create_editor):
    words = create_editor().get_words(
        "We met Zorvane. Then Zorvane left, and I followed Zorvane. I never saw Zorvnae again. Zor"
    )
    assert "Zorvane" in words
    assert "Zorvnae" not in words


@pytest.mark.parametrize("name", ["Maren", "Ysmerel", "Kaelen", "Tavi", "Brannock", "Quillon", "Sorrin", "Okonkwo's"])
def test_name_is_suggested_after_one_occurrence(create_editor, name):
    sentence = f"Then we met {name} at the gate."
    text = f"We waited for {name[:3]}"
    assert name in create_editor().get_words(f"{sentence} {text}")[:3]
    assert name in create_editor(sentence).get_words(text)


def test_profanity_is_suggested_only_if_it_is_in_the_corpus(create_editor):
    assert not any("fuck" in word for word in create_editor().get_words("What the fuc"))
    assert "fucking" in create_editor("It was a fucking mess.").get_words("What a fuc")


def test_blocked_words_override_the_document_and_user_words(create_editor):
    text = "We met Ysmerel. It was Ysmerel's map. We waited for Ysm"
    assert not any("Ysmerel" in word for word in create_editor().get_words(text, blocked_words=frozenset({"ysmerel"})))
    assert "much" not in create_editor().get_words(
        "Thank you very ", blocked_words=frozenset({"Much"}), user_words=frozenset({"much"})
    )


def test_blocking_a_dominant_word_leaves_other_suggestions(create_editor):
    editor = create_editor(*(f"On day {day} the lighthouse keeper rang the bell." for day in range(30)))
    words = editor.get_words("So the lighthouse k", blocked_words=frozenset({"keeper"}))
    assert len(words) >= 5
    assert "keeper" not in words


def test_user_words_are_suggested_in_their_listed_form(create_editor):
    words = frozenset({"QuarlDB", "widnow"})
    assert create_editor().get_words("We store it in quarl", user_words=words)[0] == "QuarlDB"
    assert "widnow" in create_editor().get_words("Out of the widn", user_words=words)


@pytest.mark.parametrize("secret", ["Fake7Qx9Zk2Lm4", "xkcdqzpwvbnmlk", "ann@example.invalid", "orbXenVulKat"])
def test_random_strings_and_addresses_are_not_suggested(create_editor, secret):
    editor = create_editor(*(f"On day {day} the door code is {secret} again." for day in "abcdefghijklmn"))
    for prefix_length in (0, 3):
        text = f"The door code is {secret[:prefix_length]}"
        assert not any(
            secret[:5].lower() in word.lower() for word in [*editor.get_words(text), editor.get_ghost_text(text)]
        )


def test_repeated_name_is_suggested_but_misspelled_month_is_not(create_editor):
    assert "Wexley" in create_editor().get_words("We met Wexley there, and we liked Wexley. We saw Wex")
    assert "Febuary" not in create_editor(
        "It was in Febuary.", "By Febuary it was cold.", "Late in Febuary."
    ).get_words("In Feb")


def repeat_in_sentences(word, count):
    adverbials = ["at home", "in town", "by the river", "on the train", "after lunch", "during the storm"]
    return [f"We always {word} the letters {adverbials[index % 6]} in week {index}." for index in range(count)]


@pytest.mark.parametrize("count", [1, 14, 60])
@pytest.mark.parametrize(
    ("misspelling", "intended"), [("recieve", "receive"), ("seperate", "separate"), ("acheive", "achieve")]
)
def test_habitual_misspelling_is_never_suggested(create_editor, misspelling, intended, count):
    sentences = repeat_in_sentences(misspelling, count)
    for editor, start in ((create_editor(*sentences), ""), (create_editor(), " ".join(sentences) + " ")):
        for typed in ("We alw", "We always ", f"We always {misspelling[:3]}", f"We always {misspelling[:5]}"):
            text = start + typed
            assert misspelling not in editor.get_words(text)
            assert misspelling not in typed + editor.get_ghost_text(text, ghost_text="bold")
        assert intended in editor.get_words(f"{start}We always {misspelling[:5]}")


def test_habitual_misspelling_at_sentence_start_is_not_a_name(create_editor):
    editor = create_editor(*(f"Definately worth a visit in week {index}." for index in range(20)))
    assert editor.get_words("It is good. Defin")[0] == "Definitely"
    assert "Definately" not in editor.get_words("It is good. Defin")


def test_dense_misspellings_are_not_another_language(create_editor):
    source = "Teh seperate freind is realy wierd.\n" * 20
    assert create_editor(source).get_words(source + "Teh sepe") == ["separate"]


def test_habitual_misspelling_in_the_word_list_is_suggested(create_editor):
    editor = create_editor(*repeat_in_sentences("recieve", 14))
    assert editor.get_words("We always rec", user_words=frozenset({"recieve"}))[0] == "recieve"


@pytest.mark.parametrize("word", ["kubelet", "memoize", "monomorphize", "Brannoc", "Marlen"])
def test_frequent_jargon_and_names_are_suggested(create_editor, word):
    assert create_editor(*repeat_in_sentences(word, 14)).get_words(f"We always {word[:3]}")[0] == word
