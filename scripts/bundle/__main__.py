"""Builds dist/ngram-ls-TARGET.vsix for each TARGET, by default all. It needs micromamba, Node.js and llvm-strip.

python -m scripts.bundle [TARGET...]
python -m scripts.bundle --lock
"""

import argparse
import subprocess
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from scripts.bundle.conda import update_lock
from scripts.bundle.server import build_server
from scripts.bundle.targets import BUILD_DIRECTORY, ROOT, TARGETS, Target

_EXTENSION_DIRECTORY = ROOT / "editor_clients" / "vscode"


def build_vsix(target: Target) -> Path:
    """Return the extension for `target`. Its server is also left in BUILD_DIRECTORY, for tests."""
    server_directory = BUILD_DIRECTORY / target.name
    build_server(target, server_directory)
    vsix_path = ROOT / "dist" / f"ngram-ls-{target.name}.vsix"
    vsix_path.parent.mkdir(exist_ok=True)
    _run_npm("run", "package", "--", "--target", target.name, "--out", str(vsix_path))
    with ZipFile(vsix_path, "a", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(filter(Path.is_file, server_directory.rglob("*"))):
            archive.write(path, Path("extension", "server", path.relative_to(server_directory)))
    return vsix_path


def _run_npm(*arguments: str) -> None:
    subprocess.run(["npm", *arguments], cwd=_EXTENSION_DIRECTORY, check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--lock", action="store_true", help="pin the newest builds of Python, and build nothing")
    args = parser.parse_args()
    if unknown_names := set(args.targets) - TARGETS.keys():
        parser.error(f"unknown TARGET {', '.join(sorted(unknown_names))}: choose from {', '.join(TARGETS)}")
    if args.lock:
        update_lock()
        return
    _run_npm("ci", "--include=dev", "--ignore-scripts")
    for name in args.targets or TARGETS:
        vsix_path = build_vsix(TARGETS[name])
        print(f"{vsix_path}: {vsix_path.stat().st_size / 1e6:.1f} MB", flush=True)


if __name__ == "__main__":
    main()
