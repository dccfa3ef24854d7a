name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  checks:
    name: Lints, and tests with Terraform and editors
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup update stable && rustup default stable
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
      - run: cargo package --locked --workspace

  platform:
    name: Test and package on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        # The older Ubuntu gives a binary that runs with older C libraries too.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup update stable && rustup default stable
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: cargo test --locked --workspace
      - run: scripts/release.sh
      - uses: actions/upload-artifact@v4
        with:
          name: tfeach-${{ runner.os }}-${{ runner.arch }}
          path: dist/
          if-no-files-found: error
