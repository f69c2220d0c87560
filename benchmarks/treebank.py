"""Modified Kneser-Ney on the Penn Treebank, with each toolkit also reading the other's ARPA.

It needs `pip install treebank`. KenLM's columns need its Python module, and `lmplz` on the PATH.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

NGRAM_LS = [sys.executable, "-m", "ngram_ls"]
KENLM_PERPLEXITIES = {2: 185.70, 3: 148.28, 5: 141.19}
TOLERANCE = 0.1
TEST_TOKEN_COUNT = 82_430


def write_split(name: str, directory: Path) -> Path:
    """Return the path of the split `name`, written to `directory`. <unk> is renamed, because KenLM refuses it."""
    import treebank

    path = directory / f"{name}.txt"
    path.write_text(treebank.penn[name].replace("<unk>", "UNKNOWN").rstrip() + "\n", encoding="utf-8")
    return path


def build_lmplz_command(text: Path, order: int, arpa: Path) -> list[str]:
    return list(map(str, ["lmplz", "-o", order, "-S", "1G", "-T", arpa.parent, "--text", text, "--arpa", arpa]))


def train_model(text: Path, order: int, model: Path) -> None:
    command = [*NGRAM_LS, "train", "--pretokenized", "--order", str(order), text, "-o", model]
    subprocess.run(command, check=True, capture_output=True)


def measure_perplexity(arpa: Path, test: Path) -> float:
    command = [*NGRAM_LS, "perplexity", "--pretokenized", "--json", "--model", arpa, test]
    result = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert result["tokens"] == TEST_TOKEN_COUNT
    return result["perplexity"]


def load_kenlm_model(arpa: Path):
    import kenlm

    config = kenlm.Config()
    config.show_progress = False
    config.arpa_complain = kenlm.ARPALoadComplain.NONE
    return kenlm.Model(str(arpa), config)


def measure_kenlm_perplexity(arpa: Path, test: Path) -> float | None:
    if not find_spec("kenlm"):
        return None
    return 10 ** (-sum(map(load_kenlm_model(arpa).score, test.read_text("utf-8").splitlines())) / TEST_TOKEN_COUNT)


def main() -> int:
    print("| Order | ngram-ls | KenLM | KenLM on our file | ngram-ls on KenLM's |\n|---|---|---|---|---|")
    all_agree = True
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        training = write_split("train", directory)
        test = write_split("test", directory)
        our_arpa = directory / "ours.arpa"
        kenlm_arpa = directory / "theirs.arpa"
        for order, expected in KENLM_PERPLEXITIES.items():
            train_model(training, order, our_arpa)
            perplexities = [measure_perplexity(our_arpa, test), None, measure_kenlm_perplexity(our_arpa, test), None]
            if shutil.which("lmplz"):
                subprocess.run(build_lmplz_command(training, order, kenlm_arpa), check=True, capture_output=True)
                perplexities[1::2] = measure_kenlm_perplexity(kenlm_arpa, test), measure_perplexity(kenlm_arpa, test)
            all_agree &= all(abs(perplexity - expected) <= TOLERANCE for perplexity in perplexities if perplexity)
            cells = (f"{perplexity:.2f}" if perplexity else "not installed" for perplexity in perplexities)
            print(f"| {order} | {' | '.join(cells)} |")
    return int(not all_agree)


if __name__ == "__main__":
    sys.exit(main())
