# shellcheck shell=bash
# Installs the real editors, checks both plugins and builds the .vsix. Sourced by .ci/run.

editor_tools="${XDG_CACHE_HOME:-$HOME/.cache}/ngram-ls-ci"

# The .packages file is written last, so that an interrupted installation is repeated.
create_conda_environment() {
  local prefix="$editor_tools/$1"
  shift
  if [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ]; then
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
    echo "$*" >"$prefix/.packages"
  fi
}

if ! command -v micromamba >/dev/null; then
  echo "The editors come from conda-forge: install micromamba first." >&2
  exit 1
fi
create_conda_environment editors nvim=0.12 code-server=4.114 helix stylua selene
create_conda_environment oldest-neovim nvim=0.11

if ! command -v chromium >/dev/null || ! command -v tmux >/dev/null || ! command -v emacs >/dev/null ||
  [ ! -f /usr/share/hunspell/de_DE.dic ]; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get -o DPkg::Lock::Timeout=300 update -qq
  $as_root apt-get -o DPkg::Lock::Timeout=300 install -y -qq --no-install-recommends \
    chromium tmux fonts-dejavu-core emacs-nox elpa-eglot hunspell-de-de
fi

# Appended, so that no system program is shadowed. The tests locate the editors through the variables.
export PATH="$PATH:$editor_tools/editors/bin"
export NGRAM_LS_TEST_EDITORS="$editor_tools/editors/bin"
export NGRAM_LS_TEST_OLDEST_NVIM="$editor_tools/oldest-neovim/bin/nvim"

(cd editor_clients/neovim && stylua --check . && selene .)
(cd editor_clients/vscode && npm run --silent vsix && npm run --silent check)
