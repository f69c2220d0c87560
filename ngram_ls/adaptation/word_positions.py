"""The positions of a word or an n-gram in the corpus."""

from collections.abc import Sequence

import numpy as np

from ngram_ls.adaptation.corpus import Corpus
from ngram_ls.adaptation.positional_index import sample_history_positions, sample_word_positions
from ngram_ls.arrays import Ints


def find_word_positions(corpus: Corpus, workspace_id: int) -> Ints:
    """Return the sorted indices into `corpus.form_ids` of the word `workspace_id`, in duplicate sentences too."""
    positions = sample_word_positions(corpus.positional_index, workspace_id, len(corpus.form_ids))
    return np.sort(positions[corpus.word_of_form.take(corpus.form_ids.take(positions)) == workspace_id])


def sample_ngram_positions(corpus: Corpus, history: Sequence[int], max_count: int) -> Ints:
    """Return `sample_history_positions` of the workspace ids `history` in `corpus`."""
    return sample_history_positions(corpus.positional_index, corpus.word_hashes, history, max_count)
