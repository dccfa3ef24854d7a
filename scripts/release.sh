#!/usr/bin/env bash
# Builds the release archive and the VS Code extension for this machine's platform, into dist/.
# PROFILE names the Cargo profile; `dev` is quick to build, for trying the script. --no-vsix needs no Node.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ $* != "" && $* != --no-vsix ]]; then
  echo "usage: [PROFILE=dev] scripts/release.sh [--no-vsix]" >&2
  exit 2
fi

host=$(rustc -vV | sed -n 's/^host: //p')
program=tfeach
if [[ $host == *-windows-* ]]; then
  program=tfeach.exe
fi

# Prints VS Code's name for this platform.
vscode_target() {
  local system processor
  case $host in
    *-linux-musl) system=alpine ;;
    *-linux-gnu) system=linux ;;
    *-apple-darwin) system=darwin ;;
    *-windows-*) system=win32 ;;
  esac
  case $host in
    x86_64-*) processor=x64 ;;
    aarch64-*) processor=arm64 ;;
  esac
  if [[ -z ${system:-} || -z ${processor:-} ]]; then
    echo "error: there is no VS Code extension for $host; use --no-vsix" >&2
    exit 2
  fi
  echo "$system-$processor"
}

profile=${PROFILE:-release}
cargo build --locked --profile "$profile" --package tfeach
# Cargo calls the dev profile's folder `debug`.
[[ $profile != dev ]] || profile=debug
binary=$(cd "${CARGO_TARGET_DIR:-target}/$profile" && pwd)/$program
version=$("$binary" --version | cut -d ' ' -f 2)

name=tfeach-$version-$host
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
top=$staging/$name
mkdir -p dist "$top/completions" "$top/editors"
cp -R "$binary" LICENSE README.md CHANGELOG.md docs "$top"
scripts/notices.sh >"$top/NOTICES.txt"
cp -R editors/neovim editors/helix "$top/editors"
for pair in bash:tfeach.bash zsh:_tfeach fish:tfeach.fish powershell:_tfeach.ps1 elvish:tfeach.elv; do
  "$binary" completions "${pair%:*}" >"$top/completions/${pair#*:}"
done
# Without this variable, macOS adds a ._ file for each file's attributes.
COPYFILE_DISABLE=1 tar -czf "dist/$name.tar.gz" -C "$staging" "$name"
echo "dist/$name.tar.gz"

if [[ $* != --no-vsix ]]; then
  target=$(vscode_target)
  extension=dist/tfeach-$version-$target.vsix
  out=$PWD/$extension
  (cd editors/vscode && npm ci && npm run package -- \
    --server "$binary" --notices "$top/NOTICES.txt" --target "$target" --out "$out")
  echo "$extension"
fi
