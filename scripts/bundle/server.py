"""Assembles a relocatable directory with Python, the locked wheels and ngram-ls."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from scripts.bundle.conda import extract_package, read_lock
from scripts.bundle.targets import PYTHON_VERSION, ROOT, Target, get_host_target

# Names in the standard library that the server never imports. Without _wmi, `platform` reads the registry instead.
_UNUSED_STANDARD_MODULES = (
    *("__pycache__", "config-*", "ensurepip", "idlelib", "pydoc_data", "site-packages", "venv"),
    *("curses", "_curses*", "readline*", "sqlite3", "_sqlite3*", "tkinter", "_tkinter*", "turtle*", "_wmi*"),
    *("test", "_test*", "_ctypes_test*", "xx*", "_xx*", "*.orig", "*.pdb"),
)
_UNUSED_PACKAGE_FILES = (
    *("bin", ".lock", "ngram_ls/editor_clients", "**/*.pyi", "numpy/**/tests", "numpy/_core/include", "onnx/backend"),
    *("numpy/f2py", "onnx/reference", "onnx/**/*.cc", "onnx/**/*.h", "hunspell/*.cpp"),
    *("onnxruntime/quantization", "onnxruntime/tools", "onnxruntime/transformers"),
    # The library for C programs. The Python module has its own copy of the code.
    *("onnxruntime/capi/libonnxruntime.*", "onnxruntime/capi/onnxruntime.dll"),
)
_SYSTEM_PACKAGES = ("ucrt",)
"""Windows 10 has it. It is locked for the tests under Wine."""
_OLDEST_MACOS = "13.0"
"""That of ONNX Runtime's wheels."""
_NOTICE = """\
This directory contains the following software. The licences of Python and its C libraries are in licenses/, and those
of the Python packages in their directories in {site_packages}. The models' licences are in ngram_ls-*.dist-info there.
The source code is on conda-forge and PyPI, under these names and versions. chunspell, if listed, contains Hunspell
(https://hunspell.github.io), under the Mozilla Public License 1.1 (https://www.mozilla.org/MPL/1.1/).

"""


def build_server(target: Target, directory: Path) -> None:
    """Replace `directory` with the server for `target`."""
    shutil.rmtree(directory, ignore_errors=True)
    with TemporaryDirectory() as temporary_name:
        temporary_directory = Path(temporary_name)
        packages = {
            name: extract_package(target, name, temporary_directory / name)
            for name in read_lock(target)
            if name not in _SYSTEM_PACKAGES
        }
        _copy_interpreter(target, packages["python"], directory)
        _install_packages(target, directory / target.site_packages, temporary_directory)
        _copy_linked_libraries(target, [path for name, path in packages.items() if name != "python"], directory)
        if target.name.startswith("linux"):
            _strip_debugging_symbols(target, directory)
        for name, package in packages.items():
            shutil.copytree(package / "info" / "licenses", directory / "licenses" / name)
        _write_notice(target, packages, directory)
        _compile_bytecode(directory, temporary_directory / "host")


def install_wheels(target: Target, site_packages: Path, *lock_names: str) -> None:
    """Install the wheels for `target` that the lock files `lock_names` list."""
    command = [sys.executable, "-m", "uv", "pip", "install", "--quiet", f"--target={site_packages}", "--link-mode=copy"]
    command += [f"--python-version={PYTHON_VERSION}", f"--python-platform={target.wheel_platform}"]
    command += ["--only-binary=:all:", "--no-deps", "--require-hashes"]
    command += [f"--requirements={ROOT}/requirements/{name}.txt" for name in lock_names]
    subprocess.run(command, env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": _OLDEST_MACOS}, check=True)


def build_wheel(output_directory: Path) -> Path:
    command = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={output_directory}"]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    return next(output_directory.glob("ngram_ls-*.whl"))


def _get_package_executable(target: Target) -> str:
    """Return Python's path in its conda package, where `bin/python3` is a link."""
    return "python.exe" if target.is_windows else f"bin/python{PYTHON_VERSION}"


def _copy_interpreter(target: Target, package: Path, directory: Path) -> None:
    unused_modules = shutil.ignore_patterns(*_UNUSED_STANDARD_MODULES)
    for name in (target.standard_library, target.extension_modules):
        shutil.copytree(package / name, directory / name, ignore=unused_modules, dirs_exist_ok=True)
    executable = directory / target.executable
    executable.parent.mkdir(exist_ok=True)
    shutil.copy(package / _get_package_executable(target), executable)
    for library in package.glob("python*.dll"):
        shutil.copy(library, directory)
    # With this file, the server and its workers ignore PYTHONPATH, PYTHONHOME and the user's own packages.
    search_paths = [
        os.path.relpath(directory / name, executable.parent)
        for name in (target.standard_library, target.extension_modules, target.site_packages)
    ]
    executable.with_suffix("._pth").write_text("".join(f"{path}\n" for path in search_paths))


def _install_packages(target: Target, site_packages: Path, temporary_directory: Path) -> None:
    install_wheels(target, site_packages, "runtime", "neural")
    with ZipFile(build_wheel(temporary_directory)) as wheel:
        wheel.extractall(site_packages)
    for pattern in _UNUSED_PACKAGE_FILES:
        for path in list(site_packages.glob(pattern)):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def _copy_linked_libraries(target: Target, packages: list[Path], directory: Path) -> None:
    """Copy each library of `packages` under the name that a binary in `directory` links to: a .vsix has no links."""
    binaries = [path for pattern in ("*.so", "*.pyd", "*.dll") for path in directory.rglob(pattern)]
    contents = b"".join(path.read_bytes() for path in binaries).lower()
    output_directory = directory if target.is_windows else directory / "lib"
    for package in packages:
        for library in (*package.glob("lib/lib*.*"), *package.glob("Library/bin/*.dll")):
            # ELF, Mach-O and PE all store a dependency's name as a C string.
            if f"{library.name.lower()}\0".encode() in contents:
                shutil.copy(library, output_directory)


def _strip_debugging_symbols(target: Target, directory: Path) -> None:
    """They are four fifths of these files. Libraries that auditwheel has patched can break if they are stripped."""
    paths = [directory / target.executable, *(directory / target.extension_modules).iterdir()]
    for pattern in ("marisa_trie*.so", "regex/*.so", "yaml/*.so", "chardet/_kernel*.so"):
        paths += (directory / target.site_packages).glob(pattern)
    subprocess.run(["llvm-strip", "--strip-debug", *paths], check=True)


def _write_notice(target: Target, package_names: Iterable[str], directory: Path) -> None:
    lock = read_lock(target)
    lines = [f"{name} {lock[name]['version']}" for name in package_names]
    lines += [f"{wheel.name} {wheel.version}" for wheel in distributions(path=[str(directory / target.site_packages)])]
    text = _NOTICE.format(site_packages=target.site_packages) + "\n".join(sorted(lines, key=str.lower))
    (directory / "THIRD-PARTY.txt").write_text(f"{text}\n")


def _compile_bytecode(directory: Path, temporary_directory: Path) -> None:
    """Compile with the host's build of the same Python. Extraction changes timestamps, so none are checked."""
    host = get_host_target()
    python = extract_package(host, "python", temporary_directory) / _get_package_executable(host)
    options = ["-q", "-s", directory, "--invalidation-mode=unchecked-hash"]
    subprocess.run([python, "-I", "-m", "compileall", *options, directory], check=True)
