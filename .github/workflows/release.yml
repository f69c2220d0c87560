name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends llvm
      - run: python scripts/run.py setup
      - name: Compare the tag with the version
        run: test "$(.venv/bin/ngram-ls --version)" = "ngram-ls ${GITHUB_REF_NAME#v}"
      - run: .venv/bin/python -m build --no-isolation
      - run: .venv/bin/python -m scripts.bundle
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
          compression-level: 0

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, os: ubuntu-latest, python: bin/python3 }
          - { target: linux-arm64, os: ubuntu-24.04-arm, python: bin/python3 }
          - { target: win32-x64, os: windows-latest, python: python.exe }
          - { target: darwin-arm64, os: macos-latest, python: bin/python3 }
          # Hunspell has no wheel for Intel Macs.
          - { target: darwin-x64, os: macos-15-intel, python: bin/python3, filter: not hunspell }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: unzip -q dist/ngram-ls-${{ matrix.target }}.vsix -d build
      - run: python scripts/run.py test tests/installed/test_smoke.py -k "${{ matrix.filter }}"
        env:
          NGRAM_LS_TEST_PYTHON: "'${{ github.workspace }}/build/extension/server/${{ matrix.python }}'"

  publish:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - run: sha256sum ngram* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" ngram* SHA256SUMS --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
