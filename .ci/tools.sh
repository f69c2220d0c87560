# shellcheck shell=bash
# Functions that install the programs which the checks need. Sourced by the other scripts.

tool_directory="${XDG_CACHE_HOME:-$HOME/.cache}/ngram-ls-ci"

# Usage: create_conda_environment NAME PACKAGE...
# The .packages file is written last, so that an interrupted installation is repeated.
create_conda_environment() {
  local prefix="$tool_directory/$1"
  shift
  if [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ]; then
    rm -rf "$prefix"
    micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null
    echo "$*" >"$prefix/.packages"
  fi
}

install_debian_packages() {
  if [ "$(dpkg-query --show --showformat='${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed)" != $# ]; then
    local apt=(apt-get -o DPkg::Lock::Timeout=300 -qq)
    [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
    "${apt[@]}" update
    "${apt[@]}" install --yes --no-install-recommends "$@"
  fi
}

if ! command -v micromamba >/dev/null; then
  echo "The editors and Python's builds come from conda-forge: install micromamba first." >&2
  exit 1
fi
