"""Benchmarks of training and scoring beside KenLM."""

import shutil
from collections.abc import Iterator
from importlib.util import find_spec

from benchmarks import treebank
from benchmarks.speed.harness import NGRAM_LS, NOT_INSTALLED, Corpus, Row, Workspace, time_call
from ngram_ls import LanguageModel

_REPEAT_COUNT_BY_SIZE = {1_000_000: 3, 3_000_000: 1, 10_000_000: 1}
_SCORING_REPEAT_COUNT = 30


def measure_training(corpus: Corpus, workspace: Workspace) -> Iterator[Row]:
    """Time whole commands, from a text file to a binary trigram model. KenLM only splits the text at spaces."""
    arpa_path = workspace.directory / "kenlm.arpa"
    for word_count, repeat_count in _REPEAT_COUNT_BY_SIZE.items():
        text_path = workspace.write_file("text.txt", "\n\n".join(corpus.take_paragraphs(word_count, encipher=True)))
        pipelines = [[[NGRAM_LS, "train", text_path, "-o", "text.model"]]]
        if shutil.which("lmplz") and shutil.which("build_binary"):
            pipelines.append(
                [treebank.build_lmplz_command(text_path, 3, arpa_path), ["build_binary", arpa_path, "kenlm.bin"]]
            )
        # The programs alternate, so that both run under the same load.
        rounds = [[workspace.measure_commands(*commands) for commands in pipelines] for _ in range(repeat_count)]
        usage, *kenlm = map(min, zip(*rounds, strict=True))
        ratio = f"{kenlm[0].seconds / usage.seconds:.2f}× the speed" if kenlm else ""
        yield Row(
            f"`train` on {word_count:,} words", str(usage), f"KenLM: {kenlm[0] if kenlm else NOT_INSTALLED}", ratio
        )


def measure_scoring(corpus: Corpus, workspace: Workspace) -> Iterator[Row]:
    """Time the scoring of sentences in this process, with each model already loaded and used."""
    path = "Scoring the Penn Treebank's test set through the API"
    if not find_spec("treebank"):
        yield Row(path, f"treebank is {NOT_INSTALLED}")
        return
    arpa_path = workspace.directory / "treebank.arpa"
    sentences = treebank.write_split("test", workspace.directory).read_text("utf-8").splitlines()
    treebank.train_model(treebank.write_split("train", workspace.directory), 3, arpa_path)
    model = LanguageModel.load(arpa_path, pretokenized=True)
    scorers = [lambda: model.score(sentences).sentence_log_probabilities]
    if find_spec("kenlm"):
        kenlm_model = treebank.load_kenlm_model(arpa_path)
        scorers.append(lambda: list(map(kenlm_model.score, sentences)))
    rounds = [list(map(time_call, scorers)) for _ in range(_SCORING_REPEAT_COUNT)]
    rate, *kenlm = (treebank.TEST_TOKEN_COUNT / min(seconds) / 1e6 for seconds in zip(*rounds, strict=True))
    reference = (
        (f"KenLM: {kenlm[0]:.1f}M tokens/s", f"{rate / kenlm[0]:.2f}× the speed")
        if kenlm
        else (f"KenLM: {NOT_INSTALLED}",)
    )
    yield Row(path, f"{rate:.1f}M tokens/s", *reference)
