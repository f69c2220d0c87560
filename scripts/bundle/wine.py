"""Prepares $WINEPREFIX for the win32-x64 server, and a copy of its Python that can run the tests of the checkout.

.ci/windows.sh calls it.
"""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.bundle.conda import extract_package
from scripts.bundle.server import build_wheel, install_wheels
from scripts.bundle.targets import BUILD_DIRECTORY, ROOT, TARGETS

_TARGET = TARGETS["win32-x64"]
# Wheels written in Rust import this function, which Wine 8 lacks.
_BCRYPT_DEFINITION = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
# Wine 8 lacks CopyFile2 too. Only the tests copy files.
_SITE_CUSTOMIZATION = "import _winapi\ndel _winapi.CopyFile2\n"


def prepare_prefix(prefix: Path, temporary_directory: Path) -> None:
    """Add what Windows 10 has and Wine 8 lacks, so that the bundle is tested unchanged."""
    prefix.mkdir(parents=True, exist_ok=True)
    _run_wine("reg", "add", r"HKCU\Software\Wine", "/v", "Version", "/d", "win10", "/f")
    system_directory = prefix / "drive_c" / "windows" / "system32"
    runtime = extract_package(_TARGET, "ucrt", temporary_directory / "ucrt")
    shutil.copy(runtime / "ucrtbase.dll", system_directory)
    definition = temporary_directory / "bcryptprimitives.def"
    definition.write_text(_BCRYPT_DEFINITION)
    library = system_directory / "bcryptprimitives.dll"
    subprocess.run(["x86_64-w64-mingw32-ld", "--shared", "--entry=0", definition, "-o", library], check=True)


def build_test_environment(directory: Path, temporary_directory: Path) -> None:
    """Replace `directory` with the bundle's Python, the development packages and an ngram-ls.exe for the checkout."""
    shutil.rmtree(directory, ignore_errors=True)
    shutil.copytree(BUILD_DIRECTORY / _TARGET.name, directory, ignore=shutil.ignore_patterns("*._pth", "ngram_ls*"))
    site_packages = directory / _TARGET.site_packages
    install_wheels(_TARGET, site_packages, "development")
    (site_packages / "sitecustomize.py").write_text(_SITE_CUSTOMIZATION)
    (site_packages / "checkout.pth").write_text(f"Z:{ROOT}\n")
    # Only an installer that runs on Windows writes the launcher.
    pip = next(extract_package(_TARGET, "python", temporary_directory / "python").rglob("pip-*.whl")) / "pip"
    wheel = build_wheel(temporary_directory)
    options = ["--isolated", "--no-index", "--no-deps", "--no-compile"]
    _run_wine(directory / _TARGET.executable, f"Z:{pip}", "install", *options, f"Z:{wheel}")
    shutil.rmtree(site_packages / "ngram_ls")


def _run_wine(*arguments: str | Path) -> None:
    result = subprocess.run(["wine", *arguments], input=b"", capture_output=True, check=False)
    if result.returncode:
        raise SystemExit(f"wine {arguments[0]} failed:\n{result.stderr.decode(errors='replace')}")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary_name:
        prepare_prefix(Path(os.environ["WINEPREFIX"]), Path(temporary_name))
        build_test_environment(BUILD_DIRECTORY / "wine", Path(temporary_name))
