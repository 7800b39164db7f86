# Tests the project itself. `autograder init` does not copy this file.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11", browser: google-chrome }
          - os: windows-latest
            python: "3.12"
            browser: C:\Program Files\Google\Chrome\Application\chrome.exe
          - os: macos-latest
            python: "3.13"
            browser: /Applications/Google Chrome.app/Contents/MacOS/Google Chrome
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    env:
      CHROMIUM: ${{ matrix.browser }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - name: Add what the sandbox's tests need, and PyTorch's small CPU build
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y libomp5-19
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          pip install --constraint constraints.txt --no-deps torch --index-url https://download.pytorch.org/whl/cpu
      - run: pip install --constraint constraints.txt --editable ".[dev]"
      - name: Work an assignment as a student, and grade it as an instructor
        run: python -P tests/wine/week.py "${{ runner.temp }}/week"
      - run: pytest --numprocesses auto --dist loadfile
