# shellcheck shell=bash
# Installs the real editors and the dictionaries, checks both plugins and builds the .vsix. Sourced by .ci/run.

source .ci/tools.sh
create_conda_environment editors nvim=0.12 code-server=4.114 helix stylua selene
create_conda_environment oldest-neovim nvim=0.11
install_debian_packages chromium tmux fonts-dejavu-core emacs-nox elpa-eglot \
  hunspell-{ca,de-de,es,fr-classical,hu,it,nl,ru,tr}

# Appended, so that no system program is shadowed. The tests locate the editors through the variables.
export PATH="$PATH:$tool_directory/editors/bin"
export NGRAM_LS_TEST_EDITORS="$tool_directory/editors/bin"
export NGRAM_LS_TEST_OLDEST_NVIM="$tool_directory/oldest-neovim/bin/nvim"

(cd editor_clients/neovim && stylua --check --config-path stylua.toml . ../../{lua,plugin} && selene . ../../{lua,plugin})
(cd editor_clients/vscode && npm run --silent vsix && npm run --silent check)
