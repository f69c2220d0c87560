#!/usr/bin/env bash
# Installs a release wheel, and then the git repository, each outside the checkout, and smoke-tests them.
set -euo pipefail
root=$PWD
temp_directory=$(mktemp -d)
trap 'rm -rf "$temp_directory"' EXIT

.venv/bin/python -m build --outdir "$temp_directory/dist" >"$temp_directory/build.log" 2>&1 || { cat "$temp_directory/build.log"; exit 1; }
wheel=$(echo "$temp_directory"/dist/*.whl)
.venv/bin/python -m zipfile --list "$wheel" >"$temp_directory/contents"
grep -q 'ngram-ls\.vsix' "$temp_directory/contents"
grep -q 'dist-info/licenses/models/licenses/scowl\.txt' "$temp_directory/contents"

for package in "$wheel" "git+file://$root"; do
  install_directory=$(mktemp -d "$temp_directory/install.XXXX")
  python -m venv "$install_directory/venv"
  "$install_directory/venv/bin/python" -m pip install --quiet --disable-pip-version-check "$package"
  cp -r ngram_ls/sample "$install_directory/notes"
  (
    cd "$install_directory/notes"
    unset XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME
    export HOME="$install_directory/home" PATH="$install_directory/venv/bin:$PATH"
    grep -q lighthouse <<<"$(ngram-ls complete 'We climbed to the top of the ')"
    grep -q 'wrong-word.*from' <<<"$(ngram-ls check draft.md)"
    grep -q '"perplexity"' <<<"$(ngram-ls perplexity --json draft.md)"
    ngram-ls install neovim
    cd "$root" && "$root/.venv/bin/python" -m benchmarks.cases --server "$install_directory/venv/bin/ngram-ls serve"
  )
  echo "The smoke test passes when installed from $package"
done
