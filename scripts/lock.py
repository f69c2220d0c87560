"""Updates the lock files in requirements/ from pyproject.toml. Versions that are still allowed are kept.

python -m scripts.lock [--upgrade | --upgrade-package NAME | --check]
"""

import argparse
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
LOCK_DIRECTORY = ROOT / "requirements"
_HEADER = "# Written by `python -m scripts.lock`. Install with --no-deps --require-hashes.\n"
_OLDEST_PYTHON = "3.11"
# The newest ONNX Runtime that runs on macOS 13 and on Intel Macs.
_CONSTRAINTS = [
    "onnxruntime<1.24; sys_platform == 'darwin' and python_version < '3.14'",
    "onnxruntime>=1.24; sys_platform != 'darwin' or python_version >= '3.14'",
]
# `Tokenizer.from_pretrained` and ONNX Runtime's conversion tools import these, and ngram-ls calls neither.
_UNUSED_PACKAGES = ["coloredlogs", "huggingface-hub", "sympy"]
_PIN = re.compile(r"^([\w.-]+)==.*?(?= \\$|$)", re.MULTILINE)


def read_requirement_groups() -> dict[str, list[str]]:
    """Return the requirements of pyproject.toml, by the name of their lock file."""
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    extras = pyproject["project"]["optional-dependencies"]
    return {
        "runtime": pyproject["tool"]["hatch"]["metadata"]["hooks"]["custom"]["dependencies"],
        "neural": extras["neural"],
        "development": extras["dev"] + extras["editors"],
    }


def compile_requirements(requirements: list[str], constraints: list[str], preferred: str, *options: str) -> str:
    """Return `requirements` resolved for every platform, at the versions in the lock text `preferred` if possible."""
    with TemporaryDirectory() as directory:
        contents = {
            "input": requirements,
            "constraints": constraints,
            "excludes": _UNUSED_PACKAGES,
            "output": [preferred],
        }
        for name, lines in contents.items():
            Path(directory, f"{name}.txt").write_text("\n".join(lines))
        command = [sys.executable, "-m", "uv", "pip", "compile", "input.txt", "--quiet", "--universal", *options]
        command += ["--constraints=constraints.txt", "--excludes=excludes.txt", "--output-file=output.txt"]
        command += [f"--python-version={_OLDEST_PYTHON}", "--no-header", "--no-annotate"]
        subprocess.run(command, cwd=directory, check=True)
        return Path(directory, "output.txt").read_text()


def build_lock_files(upgrade_options: list[str]) -> dict[Path, str]:
    """Return the text of each lock file. All have the same versions, and none repeats a package of runtime.txt."""
    groups = read_requirement_groups()
    previous = "".join(path.read_text() for path in sorted(LOCK_DIRECTORY.glob("*.txt")))
    all_requirements = [requirement for requirements in groups.values() for requirement in requirements]
    all_pins = compile_requirements(all_requirements, _CONSTRAINTS, previous, *upgrade_options).splitlines()
    options = ["--generate-hashes"]
    texts = {}
    for name, requirements in groups.items():
        text = compile_requirements(requirements, all_pins, previous, *options)
        texts[LOCK_DIRECTORY / f"{name}.txt"] = _HEADER + text.partition("\n# ")[0].rstrip() + "\n"
        if name == "runtime":
            options += [f"--no-emit-package={package}" for package in _PIN.findall(text)]
    return texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true", help="fail if a lock file is outdated, and write nothing")
    args, upgrade_options = parser.parse_known_args()
    for path, text in build_lock_files(upgrade_options).items():
        if not args.check:
            path.write_text(text, newline="\n")
        elif path.read_text() != text:
            sys.exit(f"{path} does not match pyproject.toml: run `python -m scripts.lock`")


if __name__ == "__main__":
    main()
