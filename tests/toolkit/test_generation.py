import numpy as np
import pytest

from ngram_ls import Engine, LanguageModel, NgramError, Text
from ngram_ls.lm.sampling import SamplingOptions
from ngram_ls.spelling.lexicon import WordFlag
from ngram_ls.toolkit.generation import MAX_SENTENCE_TOKENS, GenerationModel, generate_sentences


def train_memorizing_model(text):
    return LanguageModel.train(Text.of(text), 5, "mle")


@pytest.mark.parametrize(
    "sentence",
    [
        "The well-known NASA probe (Voyager) left, and I don’t know why!",
        "“Come to London,” said McDonald — twice.",
        "我们走吧。",
        "Él dijo: ¿vienes?",
    ],
)
def test_saved_model_restores_capitalization_and_spacing(sentence, tmp_path):
    train_memorizing_model(sentence).save(tmp_path / "m.model")
    assert LanguageModel.load(tmp_path / "m.model").generate() == [sentence]


def test_sentence_initial_capitalization_is_not_learned():
    assert train_memorizing_model("Then Ann left. Then Ann ran.").generate("And", top_k=1)[0].startswith("And Ann")
    assert train_memorizing_model("Then Ann left. Then we ran.").generate("And", top_k=1)[0].startswith("And then")


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("We  SAW", "We  SAW Ann say “no” today."),
        ('We saw Ann say "no', 'We saw Ann say "no" today.'),
        ("It rained.", "It rained. We saw Ann say “no” today."),
    ],
)
def test_a_prompt_is_kept_as_typed_and_continued(prompt, expected):
    assert train_memorizing_model("We saw Ann say “no” today.").generate(prompt) == [expected]


def test_output_is_seeded_and_has_no_placeholder_or_unbalanced_bracket():
    text = "We ran https://a.example (twice) in 1999. They ran (and we sat) for 5 days. We sat in Rome."
    model = LanguageModel.train(Text.of(text), 2, words=["we", "ran", "sat", "(", ")", ".", "<code>", "<num>"])
    sentences = model.generate(count=40, seed=1)
    assert sentences == model.generate(count=40, seed=1) != model.generate(count=40, seed=2)
    for sentence in sentences:
        depths = np.cumsum([(bracket == "(") - (bracket == ")") for bracket in sentence])
        assert "<" not in sentence and depths.min() >= 0 and depths[-1] == 0


def test_cyclic_model_terminates_and_empty_model_raises():
    looping = LanguageModel.train(Text.of("a a a a a", pretokenized=True), 2)
    assert looping.generate(temperature=0) == [" ".join("a" * MAX_SENTENCE_TOKENS)]
    with pytest.raises(NgramError, match="no words"):
        train_memorizing_model("").generate()


def test_blocked_word_is_generated_only_if_the_workspace_uses_it(tmp_path):
    (tmp_path / "a.md").write_text("Oh shit, said Vexmoor. We met Vexmoor there.")
    engine = Engine(tmp_path)
    engine.learn()
    adapted_model = engine.adapted_model
    model = GenerationModel.from_workspace(adapted_model)
    blocked_ids = np.flatnonzero(
        adapted_model.base.lexicon.has_any_flag(WordFlag.BLOCKED, np.arange(len(adapted_model.vocabulary)))
    )
    assert [model.get_form(word_id) for word_id in blocked_ids[model.is_allowed[blocked_ids]]] == ["shit"]
    assert [model.get_form(word_id) for word_id in model.get_ids(["vexmoor", "london"])] == ["Vexmoor", "London"]
    assert not GenerationModel.from_workspace(adapted_model, ["vexmoor"]).is_allowed[model.get_ids(["vexmoor"])]
    sentences = list(generate_sentences(model, "We met", 10, SamplingOptions(top_k=3), 0))
    assert all(sentence.startswith("We met") and len(sentence) > len("We met.") for sentence in sentences)
