"""The optional grammar model: a bundled tagger that reads the installed encoder's states beside the cloze model's."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from ngram_ls.arrays import Bools
from ngram_ls.bundled import get_bundled_path
from ngram_ls.grammar.channel import score_edits
from ngram_ls.grammar.encoding import BOUNDARY_ID
from ngram_ls.grammar.model import load_grammar_model, split_into_windows
from ngram_ls.grammar.outputs import encode_outputs
from ngram_ls.grammar.sentence_cache import ModelSpec, SentenceWindow, TaggerTraits
from ngram_ls.grammar.tagger import Tagger, combine_probabilities, select_tags
from ngram_ls.grammar.tagger_inputs import build_tagger_inputs
from ngram_ls.neural.installation import GRAPH_FILE, TOKENIZER_FILE, get_encoder_directory
from ngram_ls.text.tokens import Tokens

ENCODER_TAGGER_FILE = "encoder_tagger.onnx"
_TOKENS_PER_SECOND = 700
_TAGGER_TRAITS = TaggerTraits(threshold_offset=-0.4, review_penalty=1.0, removes_capitals=True)
"""It is less overconfident than the bundled tagger, and more precise than the classifier that it reviews."""
_BUNDLED_TAGGER_WEIGHT = 0.15
"""That tagger was trained on seven times the text, and tempers the overconfidence of this one."""


class EncoderModel:
    """A window's key is its surface forms, since the encoder knows many more words than the cloze model."""

    def __init__(self, encoder_directory: Path, tagger_path: Path) -> None:
        from ngram_ls.neural.encoder import Encoder  # Its libraries are optional.

        self._cloze_model = load_grammar_model()
        self._encoder = Encoder(encoder_directory / GRAPH_FILE, encoder_directory / TOKENIZER_FILE)
        self._tagger = Tagger(tagger_path)

    def list_windows(self, tokens: Tokens, is_checked: Bools) -> list[SentenceWindow]:
        forms = list(map(tokens.table.forms.__getitem__, tokens.forms.tolist()))
        return split_into_windows(tokens, is_checked, lambda start, end: " ".join(forms[start:end]).encode())

    def score_windows(self, keys: list[bytes]) -> list[bytes]:
        sentences = [key.decode().split(" ") for key in keys]
        ids, cases = self._cloze_model.encode_forms(sentences)
        predictions = self._cloze_model.predict_slots(ids, cases)
        tables = self._cloze_model.tables
        edits = score_edits(tables, ids, predictions)
        cloze_inputs = build_tagger_inputs(tables, ids, cases, predictions, edits)
        states = np.concatenate(list(map(self._encoder.encode_sentence, sentences)))
        encoder_inputs = np.zeros((len(ids), states.shape[1]), np.float32)
        encoder_inputs[ids != BOUNDARY_ID] = states
        probabilities = combine_probabilities(
            self._tagger.predict_tags(ids, cloze_inputs=cloze_inputs, encoder_inputs=encoder_inputs),
            self._cloze_model.tagger.predict_tags(ids, cloze_inputs=cloze_inputs),
            _BUNDLED_TAGGER_WEIGHT,
        )
        return encode_outputs(ids, select_tags(tables, ids, predictions, probabilities), edits[:0])


@lru_cache(maxsize=1)
def _load_from_directory(encoder_directory: Path) -> EncoderModel:
    return EncoderModel(encoder_directory, get_bundled_path("models") / "grammar" / ENCODER_TAGGER_FILE)


def load_encoder_model() -> EncoderModel:
    """Return the model on the installed encoder, which the caller has verified."""
    return _load_from_directory(get_encoder_directory())


ENCODER_MODEL = ModelSpec("encoder", _TOKENS_PER_SECOND, load_encoder_model, tagger_traits=_TAGGER_TRAITS)
