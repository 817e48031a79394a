# Builds one abi3 wheel for each platform, and holds each to the committed image hashes.
name: wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: pypa/cibuildwheel@v4.4.0
        env:
          CIBW_BUILD: cp314-* cp315-* # built once, and tested on both
          CIBW_SKIP: "*-musllinux_*"
          CIBW_ARCHS: auto64
          CIBW_TEST_EXTRAS: test
          CIBW_TEST_SOURCES: pyproject.toml tests
          CIBW_TEST_COMMAND: >-
            python -m lightpass demo &&
            python -m pytest tests/rendering/test_reproducibility.py tests/rendering/test_pictures.py
            tests/robustness/test_threads.py
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.os }}
          path: wheelhouse/*.whl

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v6
        with:
          name: sdist
          path: dist/*.tar.gz
