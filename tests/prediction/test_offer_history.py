import pytest

from ngram_ls.prediction import Suggestion
from ngram_ls.prediction.offer_history import MIN_PAUSE_SECONDS, OfferHistory
from ngram_ls.text.text_buffer import TextBuffer

PAUSE = 2 * MIN_PAUSE_SECONDS
BURST = MIN_PAUSE_SECONDS / 4
PROBABILITIES = {"Tinyproxy": 0.6, "Tinsel": 0.2, "Tinker": 0.1}


class Writer:
    def __init__(self):
        self.time = 0.0
        self.text = ""
        self.history = OfferHistory(lambda: self.time)

    def insert_text(self, text, delay):
        self.time += delay
        self.text += text
        self.history.record_edit("file:///a.md", TextBuffer(self.text), len(self.text))

    def type_letters(self, letters, delay, probabilities=PROBABILITIES):
        """Type a space and `letters`, and return the last list."""
        self.insert_text(" ", delay)
        start = len(self.text)
        for letter in letters:
            self.insert_text(letter, delay)
            end = len(self.text)
            suggestions = [Suggestion(text, start, end, value, False) for text, value in probabilities.items()]
            shown = self.history.rerank_suggestions("file:///a.md", end, suggestions)
        return shown

    def repeat_word(self, letters, delay, count=10):
        """Type `letters` and complete them to "Tinyproxy" in one edit, `count` times."""
        for _ in range(count):
            self.type_letters(letters, delay)
            self.insert_text("Tinyproxy".removeprefix(letters), delay)


def get_texts(suggestions):
    return [suggestion.text for suggestion in suggestions]


@pytest.fixture
def attentive_writer():
    writer = Writer()
    writer.repeat_word("T", PAUSE)
    return writer


@pytest.mark.parametrize("delay", [BURST, PAUSE])
def test_list_is_stable_for_a_new_writer(delay):
    assert get_texts(Writer().type_letters("Tin", delay)) == list(PROBABILITIES)


def test_passed_offer_is_lowered_for_a_writer_who_accepts_at_once(attentive_writer):
    suggestions = attentive_writer.type_letters("Ti", PAUSE)
    assert get_texts(suggestions) == ["Tinsel", "Tinyproxy", "Tinker"]
    assert suggestions[0].probability > PROBABILITIES["Tinsel"]
    assert sum(suggestion.probability for suggestion in suggestions) < 1


def test_burst_of_that_writer_keeps_the_list(attentive_writer):
    assert get_texts(attentive_writer.type_letters("Tin", BURST)) == list(PROBABILITIES)


def test_nearly_certain_offer_is_never_lowered(attentive_writer):
    assert attentive_writer.type_letters("Tin", PAUSE, {"Tinyproxy": 0.9, "Tinsel": 0.1})[0].text == "Tinyproxy"


@pytest.mark.parametrize("letters", ["Tin", "Tinyproxy"], ids=["late Tab", "no Tab"])
def test_list_becomes_stable_again_when_right_offers_are_typed_past(attentive_writer, letters):
    attentive_writer.repeat_word(letters, PAUSE)
    assert get_texts(attentive_writer.type_letters("Tin", PAUSE)) == list(PROBABILITIES)


def test_deletion_restores_the_passed_offer(attentive_writer):
    start = attentive_writer.type_letters("Tin", PAUSE)[0].start
    attentive_writer.text = attentive_writer.text[:-1]
    attentive_writer.insert_text("", PAUSE)
    suggestions = [Suggestion(text, start, start + 2, value, False) for text, value in PROBABILITIES.items()]
    assert attentive_writer.history.rerank_suggestions("file:///a.md", start + 2, suggestions) == suggestions
