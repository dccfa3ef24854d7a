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
        # Linux builds in a container with glibc 2.28, the oldest that VS Code runs on.
        include:
          - { os: ubuntu-24.04, container: "almalinux:8" }
          - { os: ubuntu-24.04-arm, container: "almalinux:8" }
          - { os: macos-latest }
          - { os: windows-latest }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    steps:
      - if: matrix.container
        run: |
          dnf install --assumeyes gcc git-core tar
          curl --proto '=https' --silent --show-error --fail https://sh.rustup.rs | sh -s -- -y --profile minimal
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup update stable && rustup default stable
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: cargo test --locked --workspace
      - run: scripts/release.sh
      - uses: actions/upload-artifact@v6
        with:
          name: tfeach-${{ runner.os }}-${{ runner.arch }}
          path: dist/
          if-no-files-found: error
