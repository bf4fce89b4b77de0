name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.os }}, Node ${{ matrix.node }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20]
        include:
          - os: ubuntu-latest
            node: 24
    steps:
      - name: Check out with LF line endings
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - run: npm run package
      - name: Record and undo the turns of the tour
        run: npx tsx scripts/start.ts --terminal

      - name: Every test (Linux)
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes zsh fish git-lfs
          xvfb-run --auto-servernum npm test

      # The tests set their scenes with bash, GNU sed and GNU coreutils.
      - name: Every test (macOS)
        if: runner.os == 'macOS'
        run: |
          brew install gnu-sed coreutils fish
          PATH="$(brew --prefix gnu-sed)/libexec/gnubin:$(brew --prefix coreutils)/libexec/gnubin:$PATH" npm test

      # Most tests need a POSIX shell, permission bits, signals or a pty. These need none.
      - name: The tests that need no POSIX shell (Windows)
        if: runner.os == 'Windows'
        run: npx vitest run text/locate text/merge text/renames test/cli/install test/cli/docs
