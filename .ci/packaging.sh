#!/usr/bin/env bash
# Installs the package as users do, outside the checkout and without the development packages, and smoke-tests it.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/tools.sh
temp_directory=$(mktemp -d)
trap 'rm -rf "$temp_directory"' EXIT

# Usage: test_installation NAME PYTHON INSTALL_ARGUMENT...
test_installation() {
  local environment="$temp_directory/$1"
  echo "Testing the installation with $1"
  .venv/bin/uv venv --quiet --python "$2" "$environment"
  .venv/bin/uv pip install --quiet --python "$environment" --compile-bytecode "${@:3}"
  NGRAM_LS_TEST_PYTHON="$environment/bin/python" .venv/bin/python -m pytest --quiet tests/installed/test_smoke.py
}

NGRAM_LS_TEST_DOWNLOAD=1 .venv/bin/python -m pytest --quiet tests/installed/test_platforms.py

.venv/bin/python -m build --no-isolation --outdir "$temp_directory/dist" >"$temp_directory/build.log" 2>&1 ||
  { cat "$temp_directory/build.log"; exit 1; }
wheel=$(echo "$temp_directory"/dist/*.whl)
.venv/bin/python -m zipfile --list "$wheel" >"$temp_directory/contents"
grep -q 'ngram-ls\.vsix' "$temp_directory/contents"
grep -q 'dist-info/licenses/models/licenses/scowl\.txt' "$temp_directory/contents"

for version in 3.11 3.14 3.15; do
  create_conda_environment "python$version" "python=$version"
done
# `lowest-direct` applies only to requirements that are named on the command line.
.venv/bin/python -c 'from scripts.lock import read_requirement_groups as read; print(*read()["runtime"], *read()["neural"], sep="\n")' \
  >"$temp_directory/direct.txt"
test_installation lowest-versions "$tool_directory/python3.11/bin/python" \
  --resolution=lowest-direct --only-binary=:all: --requirements="$temp_directory/direct.txt" "$wheel"
test_installation newest-versions "$tool_directory/python3.14/bin/python" --refresh "git+file://$PWD"
NGRAM_LS_TEST_WITHOUT_ONNX_RUNTIME=1 test_installation no-onnx-runtime "$tool_directory/python3.15/bin/python" "$wheel"
