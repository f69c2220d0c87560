#!/usr/bin/env bash
# Builds the extensions that contain Python, and tests the one for Linux. It needs the variables of editors.sh.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/tools.sh
command -v llvm-strip >/dev/null || install_debian_packages llvm

.venv/bin/python -m scripts.bundle linux-x64 win32-x64
NGRAM_LS_TEST_PYTHON="$PWD/build/bundle/linux-x64/bin/python3" NGRAM_LS_TEST_BUNDLE="$PWD/dist/ngram-ls-linux-x64.vsix" \
  .venv/bin/python -m pytest --quiet tests/installed/test_smoke.py tests/editors/vscode/test_bundle.py
