"""The encoder and its tagger, on tiny random weights."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from ngram_ls import Engine, NgramError
from ngram_ls.bundled import get_bundled_path
from ngram_ls.grammar import encoder_model
from ngram_ls.grammar.channel import score_edits
from ngram_ls.grammar.encoding import BOUNDARY_ID
from ngram_ls.grammar.model import load_grammar_model
from ngram_ls.grammar.tagger import Tagger
from ngram_ls.grammar.tagger_inputs import build_tagger_inputs
from ngram_ls.grammar.tags import GAP_TAGS, TAGS, Action, Tag
from ngram_ls.neural import installation
from ngram_ls.neural.installation import GRAPH_FILE, MANIFEST_FILE, TOKENIZER_FILE, compute_sha256
from ngram_ls.neural.installer import install_model
from ngram_ls.neural.releases import ENCODER_RELEASE
from tests.neural import tiny_encoder

if installation.find_missing_modules():
    pytest.skip("the neural model's libraries are not installed", allow_module_level=True)

from models.recipe.tagger.export import write_tagger_graph
from models.recipe.tagger.outliers import find_outlier_columns
from ngram_ls.neural import encoder_graph
from ngram_ls.neural.encoder import Encoder
from ngram_ls.neural.encoder_graph import LAYER_NUMBERS, OUTLIERS_FILE
from ngram_ls.neural.runtime import create_session
from ngram_ls.neural.tokenizer import Tokenizer

ENCODER_SIZE = len(LAYER_NUMBERS) * tiny_encoder.HIDDEN_SIZE
ROBERTA_HIDDEN_SIZE = 768
TEXT = "However the second test failed. We will recieve it."
BUNDLED_FINDINGS = ["However", "recieve"]


@pytest.fixture(scope="module")
def source_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tiny-encoder")
    tiny_encoder.write_encoder_files(directory)
    return directory


@pytest.fixture(scope="module")
def outlier_columns(source_directory):
    return find_outlier_columns(source_directory, [TEXT.split()])


@pytest.fixture(scope="module")
def prepared_encoder(source_directory, outlier_columns, tmp_path_factory):
    checksums = {path.name: compute_sha256(path) for path in source_directory.iterdir()}
    directory = tmp_path_factory.mktemp("prepared") / "encoder"
    outliers_path = directory.with_name("outliers.json")
    outliers_path.write_text(json.dumps(outlier_columns))
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(encoder_graph, "OUTLIERS_FILE", outliers_path)
        install_model(directory, source_directory, replace(ENCODER_RELEASE, sha256_by_file=checksums))
    return directory


@pytest.fixture
def install_encoder(prepared_encoder, tmp_path_factory, monkeypatch):
    """Return a function that installs the tiny encoder, under a tagger that gives every token `word_tag`."""

    def install_encoder(word_tag=TAGS[0]):
        model = load_grammar_model()
        ids, cases = model.encode_forms([["a", "b"]])
        predictions = model.predict_slots(ids, cases)
        inputs = build_tagger_inputs(model.tables, ids, cases, predictions, score_edits(model.tables, ids, predictions))
        parameters = tiny_encoder.build_tagger_parameters(inputs.shape[1], ENCODER_SIZE)
        parameters["output.bias"][[0, TAGS.index(word_tag, len(GAP_TAGS))]] = 50
        tagger_path = tmp_path_factory.mktemp("tagger") / "tagger.onnx"
        sample = {"cloze_inputs": inputs, "encoder_inputs": np.ones((len(inputs), ENCODER_SIZE), np.float32)}
        write_tagger_graph(parameters, sample, tagger_path)
        monkeypatch.setattr(encoder_model, "ENCODER_TAGGER_FILE", tagger_path)
        return shutil.copytree(prepared_encoder, installation.get_encoder_directory())

    return install_encoder


def list_finding_texts(engine, text=TEXT):
    return [finding.text for finding in engine.check(engine.open(text, "a.md"))]


def collect_reports(engine):
    """Return the texts of the findings in each report of a check in steps, as the server runs it."""
    session = engine.checks.create_session(engine.open(TEXT, "a.md"))
    reports = []
    while not session.is_complete:
        if (findings := engine.checks.run_step(session, 0)) is not None:
            reports.append([finding.text for finding in findings])
    return reports


def test_encoder_matches_the_reference(prepared_encoder):
    forms = ["The", "keepers", "”", "sea", "was", "“", "light", "”", ",", "<num>", "."]
    texts = ["The", " keepers", "'", " sea", " was", ' "', "light", '"', ",", " 12", "."]
    pieces = list(map(Tokenizer(prepared_encoder / TOKENIZER_FILE).encode_text, texts))
    states = tiny_encoder.compute_encoder_states([0, *np.concatenate(pieces), 2])
    states = np.hstack([states[number] for number in LAYER_NUMBERS])[1:-1]
    expected = [(rows[0] + rows[-1]) / 2 for rows in np.split(states, np.cumsum(list(map(len, pieces)))[:-1])]
    actual = Encoder(prepared_encoder / GRAPH_FILE, prepared_encoder / TOKENIZER_FILE).encode_sentence(forms)
    assert np.linalg.norm(actual - expected) < 0.05 * np.linalg.norm(expected)


def test_calibration_finds_the_outlier_columns(outlier_columns):
    for index in range(tiny_encoder.LAYER_COUNT):
        assert tiny_encoder.OUTLIER_COLUMN in outlier_columns[f"encoder.layer.{index}.output.dense"]


def test_bundled_files_fit_the_layers_that_are_run(outlier_columns):
    directory = get_bundled_path("models") / "grammar"
    assert json.loads((directory / OUTLIERS_FILE).read_bytes()).keys() == outlier_columns.keys()
    encoder_input = create_session(directory / encoder_model.ENCODER_TAGGER_FILE).get_inputs()[1]
    assert encoder_input.shape[-1] == len(LAYER_NUMBERS) * ROBERTA_HIDDEN_SIZE


def test_window_with_more_pieces_than_positions_is_encoded(prepared_encoder):
    encoder = Encoder(prepared_encoder / GRAPH_FILE, prepared_encoder / TOKENIZER_FILE)
    assert encoder.encode_sentence(["xq" * 30] * 128).shape == (128, ENCODER_SIZE)


def test_tagger_graph_matches_the_reference(tmp_path):
    parameters = tiny_encoder.build_tagger_parameters(20, ENCODER_SIZE)
    parameters["output.weight"] *= 3
    sentence_rows = [slice(1, 13), slice(14, 24), slice(25, 28)]
    ids = np.full(29, BOUNDARY_ID)
    rng = np.random.default_rng(1)
    inputs = {
        "cloze_inputs": rng.standard_normal((len(ids), 20), np.float32),
        "encoder_inputs": rng.standard_normal((len(ids), ENCODER_SIZE), np.float32),
    }
    write_tagger_graph(parameters, inputs, tmp_path / "tagger.onnx")
    ids[np.r_[*sentence_rows]] = BOUNDARY_ID + 1
    actual = Tagger(tmp_path / "tagger.onnx").predict_tags(ids, **inputs)
    assert not actual[ids == BOUNDARY_ID].any()
    for rows in sentence_rows:
        expected = tiny_encoder.compute_tag_probabilities(parameters, *(values[rows] for values in inputs.values()))
        assert np.log(actual[rows]) == pytest.approx(np.log(expected), abs=0.35)


def test_encoder_tagger_replaces_the_bundled_one_only_on_request(install_encoder, tmp_path):
    install_encoder()
    engine = Engine(tmp_path)
    assert list_finding_texts(engine) == BUNDLED_FINDINGS
    engine.enable_verification()
    assert list_finding_texts(engine) == ["recieve"]


def test_encoder_tagger_adds_findings(install_encoder, tmp_path):
    install_encoder(Tag(Action.REPLACE, "?"))
    engine = Engine(tmp_path)
    engine.enable_verification()
    assert list_finding_texts(engine, "We bought some bread for the journey.") == ["."]


@pytest.mark.parametrize(("use_count", "expected"), [(0, ["bread"]), (3, [])])
def test_capital_is_removed_unless_it_is_a_habit(install_encoder, tmp_path, use_count, expected):
    install_encoder(Tag(Action.LOWER_CASE))
    for name in ["first", "second", "third"][:use_count]:
        (tmp_path / f"{name}.md").write_text(f"The {name} order lists more Bread than usual.")
    engine = Engine(tmp_path)
    engine.learn()
    engine.enable_verification()
    findings = engine.check(engine.open("Today I bought some Bread for the journey.", "a.md"))
    assert [finding.fixes[0].text for finding in findings] == expected


@pytest.mark.parametrize(("is_enabled", "expected"), [(True, ["recieve"]), (False, BUNDLED_FINDINGS)])
def test_editor_uses_an_installed_encoder_unless_it_is_disabled(install_encoder, tmp_path, is_enabled, expected):
    install_encoder()
    reports = collect_reports(Engine(tmp_path, settings={"neural": is_enabled}))
    assert reports[0] == ["recieve"]
    assert reports[-1] == expected


def test_damaged_encoder_is_an_error_on_request_and_a_notice_in_an_editor(install_encoder, tmp_path):
    (install_encoder() / GRAPH_FILE).write_bytes(b"truncated")
    engine = Engine(tmp_path)
    with pytest.raises(NgramError, match="is damaged: run `ngram-ls install neural`"):
        engine.enable_verification()
    assert collect_reports(engine)[-1] == BUNDLED_FINDINGS
    assert ["is damaged" in notice for notice in engine.notices] == [True]


def test_installation_without_the_encoder_checks_and_says_how_to_add_it(model_directory, tmp_path):
    engine = Engine(tmp_path)
    engine.enable_verification()
    assert list_finding_texts(engine) == BUNDLED_FINDINGS
    assert ["`ngram-ls install neural`" in notice for notice in engine.notices] == [True]


def test_missing_installation_is_an_error(tmp_path):
    with pytest.raises(NgramError, match="not installed"):
        Engine(tmp_path).enable_verification()


def test_another_encoder_is_not_read(install_encoder, tmp_path):
    manifest_path = install_encoder() / MANIFEST_FILE
    manifest_path.write_text(manifest_path.read_text().replace(ENCODER_RELEASE.repository, "test/other"))
    with pytest.raises(NgramError, match="another version of ngram-ls: run `ngram-ls install neural`"):
        Engine(tmp_path).enable_verification()
