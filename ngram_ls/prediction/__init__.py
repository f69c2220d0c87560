"""Word prediction and completion, as a ranked list and as ghost text. See docs/development/prediction.md."""

from ngram_ls.prediction.options import Suggestion, SuggestOptions
from ngram_ls.prediction.predictor import Predictor

__all__ = ["Predictor", "SuggestOptions", "Suggestion"]
