#!/usr/bin/env bash
# Type-checks the code and tests as they are on Windows and macOS. Nothing is linked or run.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)
# A standard library works only with the compiler that built it, and this release has one for each target.
version=1.96
libraries=("${targets[@]/#/rust-std-}")
install_packages rust "rust=$version" "${libraries[@]/%/=$version}"

# Some dependencies compile C in their build scripts. A type check needs none of it, only a file where each library would be.
cat >"$tools/rust/empty-archive" <<'SCRIPT'
#!/usr/bin/env bash
for argument; do
  [[ $argument != *.a ]] || : >"${argument#-out:}"
done
SCRIPT
chmod +x "$tools/rust/empty-archive"
export TARGET_CC=true TARGET_CXX=true TARGET_AR=$tools/rust/empty-archive
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}/platforms
PATH=$tools/rust/bin:$PATH RUSTFLAGS=-Dwarnings cargo check --locked --workspace --all-targets --all-features \
  "${targets[@]/#/--target=}"
