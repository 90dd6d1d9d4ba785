name: Test and package

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle needs the glibc that it was built on, so this is GitHub's oldest lasting runner.
        include:
          - { system: ubuntu-24.04, run: ./run, python: .venv/bin/python }
          - { system: macos-latest, run: ./run, python: .venv/bin/python }
          - { system: windows-latest, run: .\run.cmd, python: .venv\Scripts\python.exe }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    env:
      UV_PYTHON: "3.13"
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ env.UV_PYTHON }}
      - name: Lint, check the wheel and test
        if: runner.os == 'Linux'
        run: |
          .ci/run
          sudo apt-get update
          sudo apt-get install --yes libxcb-{cursor0,icccm4,image0,keysyms1,render-util0}
      - name: Test
        if: runner.os != 'Linux'
        run: ${{ matrix.run }} test -q
      - name: Package
        run: ${{ matrix.run }} package
      - name: Use the bundle
        run: ${{ matrix.python }} .ci/bundle/check.py
      - uses: actions/upload-artifact@v6
        with:
          name: linearlens-${{ runner.os }}
          path: dist/*.zip
          if-no-files-found: error
