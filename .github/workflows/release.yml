# A version's tag builds the release files and attaches them to a draft release. A run by hand only builds them.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Windows is built from Linux, so that the program that is released is the one that Wine tests.
          - { system: windows, runner: ubuntu-latest }
          - { system: linux, runner: ubuntu-latest }
          - { system: macos, runner: macos-latest }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
      - if: runner.os == 'Linux'
        run: echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      - if: runner.os == 'macOS'
        run: rustup default 1.95
      - run: scripts/release ${{ matrix.system }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist/

  try:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: windows, runner: windows-latest }
          - { system: linux, runner: ubuntu-22.04 }
          - { system: macos, runner: macos-latest }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist
      - name: Run the main job from the archive and from the wheel
        run: |
          python -m pip install dist/*.whl
          rm dist/*.whl
          python -c 'import shutil, sys; shutil.unpack_archive(sys.argv[1], "unpacked")' dist/*
          programs=(unpacked/*/jominy*)
          "${programs[0]}" run examples/data/steels.csv --maximize "yield strength"
          python -m jominy run examples/data/steels.csv --maximize "yield strength"

  draft:
    if: github.ref_type == 'tag'
    needs: try
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --verify-tag
        env:
          GH_TOKEN: ${{ github.token }}
