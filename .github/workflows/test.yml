name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        target: [test, test-race, test-dist]
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Allow user namespaces, for Chromium's sandbox and the tests' own networks
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make ${{ matrix.target }}

  # The tests in e2e need Linux. The demo is the whole path, with the runner's own Chrome.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-latest
            skip: ^$
          # These need Unix's file modes, its HOME or a shell script.
          - os: windows-latest
            skip: "^Test(FindPrefersTheVariable|SavedFilesAreVersionedAndPrivate|SecretsThatOthersCanReadAreRefused|\
              ATraceIsPrivateEvenInAnOldFile|WritingKeepsLinksAndModeAndYieldsToAnotherWriter|OpenSSHGetsNoShellCommandOrForward)$"
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: go run ./cmd/tabwire demo
      - name: Run the Go tests that need no browser
        if: ${{ !cancelled() }}
        run: go list ./... | grep -v /e2e/ | xargs go test -skip "$SKIP"
        env:
          SKIP: ${{ matrix.skip }}
      - name: Run the extension's unit tests
        if: ${{ !cancelled() }}
        run: |
          npm ci --ignore-scripts
          node --test extension/test/*.test.js
