#!/usr/bin/env bash
# Lints and packages the VS Code extension, then drives the package in code-server with Chromium.
# TFEACH may name the server to package, CHROMIUM the browser, and TFEACH_SCREENSHOTS a folder for pictures.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

# The package brings the Node that code-server needs, and npm.
install_packages code-server code-server=4.114
PATH=$tools/code-server/bin:$PATH
# Some built-in extensions go online whatever the flags say. The test needs none that has code.
for manifest in "$tools"/code-server/share/code-server/lib/vscode/extensions/*/package.json; do
  if grep -q '"main"' "$manifest"; then
    rm -r "$(dirname "$manifest")"
  fi
done

find_chromium() {
  command -v "${CHROMIUM:-chromium}" chromium-browser google-chrome | head -n 1 || true
}
if [[ -z $(find_chromium) ]]; then
  if ! command -v apt-get >/dev/null; then
    echo "error: install Chromium, or name it in CHROMIUM" >&2
    exit 2
  fi
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  [[ $EUID == 0 ]] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --no-install-recommends chromium fonts-dejavu-core
fi
CHROMIUM=$(find_chromium)

if [[ -z ${TFEACH:-} ]]; then
  cargo build --locked --package tfeach
  TFEACH=${CARGO_TARGET_DIR:-target}/debug/tfeach
fi
TFEACH=$(realpath "$TFEACH")
TFEACH_VSIX=$PWD/editors/vscode/dist/test.vsix
export CHROMIUM TFEACH TFEACH_VSIX

cd editors/vscode
if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then
  npm ci --no-audit --no-fund --ignore-scripts
fi
npm run check
npm run package -- --server "$TFEACH" --target "$(node -p 'process.platform + "-" + process.arch')" --out "$TFEACH_VSIX"
npm test
