"""Maximum-likelihood fits of the interpolation weights and of the phrase classifier."""

from collections.abc import Iterable, Sequence

import autograd.numpy as anp
import numpy as np

from ngram_ls.adaptation.adapted_model import AdaptedModel
from ngram_ls.adaptation.passage_cache import PassageCache
from ngram_ls.arrays import Bools, Floats, Ints
from ngram_ls.lm.vocabulary import UNKNOWN
from ngram_ls.prediction.first_pass import MIXTURE_COMPONENT_NAMES, FirstPassModel
from ngram_ls.prediction.phrases import predict_phrase
from ngram_ls.text.document import Document
from scripts.fit_prediction.sampling import WordSample
from scripts.optimization import get_standardization, minimize_minibatch_loss

_MAX_TOKENS_PER_DOCUMENT = 500
"""So that a long document does not dominate the fit."""
_L2_PENALTY = 1e-5
"""Keeps the logits finite for a feature that separates the components."""
_STEP_SIZE = 0.02
"""Adam's initial step size, for standardized inputs."""
_BATCH_SIZE = 512
"""In examples. A gate is linear, so a smaller batch would cost mostly autograd's overhead."""
_EXAMPLE_BUDGET = 1_500_000
"""The examples of all epochs together, which bounds the time of a fit."""
_EPOCH_COUNT_RANGE = 2, 100
"""The limits on the epochs that _EXAMPLE_BUDGET gives."""


def fit_softmax_gate(
    examples: Sequence[dict[str, float]], likelihoods: Floats, is_active: Bools | None = None
) -> dict[str, Floats]:
    """Return the logits, by feature, of the component weights that maximize the interpolated `likelihoods`.

    `examples` has the features of each row of `likelihoods`, including "bias". A component has weight 0 in the rows
    where `is_active` is False.
    """
    features = np.array([list(example.values()) for example in examples], np.float64)
    mean, deviation = get_standardization(features)
    features = (features - mean) / deviation
    mask = np.ones(likelihoods.shape) if is_active is None else is_active

    def compute_loss(weights: list[Floats], batch: Ints) -> float:
        scores = anp.exp(features[batch] @ weights[0]) * mask[batch]
        likelihood = anp.sum(scores * likelihoods[batch], axis=1) / anp.sum(scores, axis=1)
        return _L2_PENALTY * anp.sum(weights[0] ** 2) - anp.mean(anp.log(likelihood + 1e-30))

    initial_weights = [np.zeros((features.shape[1], likelihoods.shape[1]))]
    epoch_count = int(np.clip(_EXAMPLE_BUDGET // len(features), *_EPOCH_COUNT_RANGE))
    [standardized_weights] = minimize_minibatch_loss(
        compute_loss, initial_weights, len(features), epoch_count, _STEP_SIZE, _BATCH_SIZE
    )
    weights = standardized_weights / deviation[:, None]
    weights_by_name = dict(zip(examples[0], weights, strict=True))
    weights_by_name["bias"] = weights_by_name["bias"] - mean @ weights
    return weights_by_name


def fit_mixture(workspaces: Iterable[tuple[AdaptedModel, list[Document]]]) -> dict[str, float]:
    """Return the InterpolationParameters, fitted with each passage held out as it is in proofreading."""
    examples = []
    likelihoods = []
    for model, documents in workspaces:
        for document in documents:
            for _, passage in PassageCache(model).get_passages(document)[:1]:
                if (mixture := passage.held_out_model.mixture).workspace.bigram_count:
                    base, workspace = mixture.score_components(passage.ids[:_MAX_TOKENS_PER_DOCUMENT])
                    features = mixture.get_interpolation_features(base, workspace)
                    examples += [dict(zip(features, row, strict=True)) for row in np.broadcast(*features.values())]
                    likelihoods += zip(base.probability, workspace.probability, strict=True)
    return {name: logits[1] - logits[0] for name, logits in fit_softmax_gate(examples, np.array(likelihoods)).items()}


def fit_gating(samples: Iterable[WordSample]) -> dict[str, dict[str, float]]:
    """Return the first pass's weights, by feature and component."""
    examples = []
    likelihoods = []
    is_active = []
    for index, word_sample in enumerate(samples):
        # Every other example is the token after a word, so that punctuation is represented.
        sample = (
            WordSample(word_sample.predictor, word_sample.document, word_sample.token_index + 1)
            if index % 2
            else word_sample
        )
        first_pass = FirstPassModel(sample.create_context())
        examples.append(first_pass.context_features)
        likelihoods.append(_score_components(first_pass, sample.word))
        is_active.append(first_pass.is_component_active)
    weights = fit_softmax_gate(examples, np.array(likelihoods), np.array(is_active))
    return {name: dict(zip(MIXTURE_COMPONENT_NAMES, logits, strict=True)) for name, logits in weights.items()}


def _score_components(first_pass: FirstPassModel, word: str) -> Floats:
    """Return P(`word`) under each of MIXTURE_COMPONENT_NAMES, or P(UNKNOWN) if none of them contains `word`."""
    context = first_pass.context
    cache = first_pass.cache
    likelihoods = np.zeros(len(MIXTURE_COMPONENT_NAMES))
    if (word_id := context.document.find_word_id(word)) is not None:
        ids = np.array([word_id])
        [base_id] = context.vocabulary.to_base_ids(ids)
        [workspace_id] = context.mixture.to_workspace_ids(ids)
        likelihoods[0] = first_pass.base_probabilities[base_id] if base_id != UNKNOWN else 0
        likelihoods[1] = first_pass.workspace_probabilities[workspace_id] if workspace_id != UNKNOWN else 0
        likelihoods[2:] = (cache.get_counts(ids)[:, 0] / (cache.totals + 1e-30))[: len(likelihoods) - 2]
    if not likelihoods.any():
        likelihoods[:2] = first_pass.base_probabilities[UNKNOWN], first_pass.workspace_probabilities[UNKNOWN]
    return likelihoods


def fit_phrases(samples: Iterable[WordSample]) -> dict[str, float]:
    """Return the logistic regression weights for whether a phrase token is correct, given that the earlier ones are."""
    examples = []
    labels = []
    for sample in samples:
        context = sample.create_context()
        word_id = context.document.find_word_id(sample.word)
        for index, token in enumerate(predict_phrase(context, word_id) if word_id else [], sample.token_index + 1):
            examples.append(token.features)
            labels.append(token.form.replace("’", "'") == sample.document.tokens.get_form(index).replace("’", "'"))
            if not labels[-1]:
                break
    weights = fit_softmax_gate(examples, np.eye(2)[np.array(labels, np.intp)])
    return {name: logits[1] - logits[0] for name, logits in weights.items()}
