#!/usr/bin/env bash
# Tests the win32-x64 server under Wine, after `python -m scripts.bundle win32-x64`. Arguments replace the test paths.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/tools.sh
install_debian_packages wine wine64 binutils-mingw-w64-x86-64

export WINEPREFIX="$tool_directory/wine" WINEDEBUG=-all
export WINE_D3D_CONFIG=renderer=no3d # Without a display, ONNX Runtime's search for a GPU would print an error.
unset PYTHONDONTWRITEBYTECODE # Compiling the checkout in every process would double the time.
# Wine's own C runtime lacks functions that NumPy calls.
export WINEDLLOVERRIDES="mscoree=;mshtml=;winedbg.exe=d;ucrtbase,msvcp140,msvcp140_1,vcruntime140,vcruntime140_1=n,b"
.venv/bin/python -m scripts.bundle.wine
# One Wine server for all processes, which saves a second for each.
wineserver --wait
wineserver --persistent
trap 'wineserver --kill' EXIT
# Wine's services inherit the streams of the first process, and would keep a pipe open.
wine cmd /c exit </dev/null &>/dev/null

# The smoke test cannot redirect a Windows process's data directory, and installs a tiny neural model there.
delete_user_data() { rm -rf "$WINEPREFIX"/drive_c/users/*/AppData/{Local,Roaming}/ngram-ls; }
delete_user_data

# Python under Wine needs pipes as its standard streams, hence `cat` and --capture=sys.
if [ $# = 0 ]; then
  NGRAM_LS_TEST_PYTHON="wine $PWD/build/bundle/win32-x64/python.exe" \
    .venv/bin/python -m pytest --quiet --capture=sys tests/installed/test_smoke.py 2>&1 | cat
  delete_user_data
  set -- --numprocesses=2 --dist=loadfile tests/workspace tests/server tests/cli \
    tests/neural/test_{commands,download,installer}.py
fi
true | wine build/bundle/wine/python.exe -m pytest --quiet -p no:cacheprovider "$@" 2>&1 | cat
