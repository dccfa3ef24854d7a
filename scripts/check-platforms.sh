#!/usr/bin/env bash
# Type-checks and lints the code and tests as they are on Windows and macOS. Nothing is linked or run.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)
# The oldest Rust that the project supports. A standard library works only with the compiler that built it.
version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
libraries=("${targets[@]/#/rust-std-}")
install_packages rust "rust=$version" "${libraries[@]/%/=$version}"

# Some dependencies compile C in their build scripts. A type check needs none of it, so `true` is their compiler.
export TARGET_CC=true TARGET_AR=true
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}/platforms
PATH=$tools/rust/bin:$PATH cargo clippy --locked --workspace --all-targets --all-features \
  "${targets[@]/#/--target=}" -- -D warnings
