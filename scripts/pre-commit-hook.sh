#!/usr/bin/env bash
# The `tfeach` and `tfeach-impact` hooks of pre-commit, which keeps a clone for each revision. So one build serves every later run.
# TFEACH_PROFILE names the Cargo profile.
set -euo pipefail
clone=$(cd "$(dirname "$0")/.." && pwd)
installed=$clone/.tools/hook

if [[ ! -x $installed/bin/tfeach ]]; then
  if ! command -v cargo >/dev/null; then
    echo "error: this hook builds tfeach with cargo; install Rust, or install tfeach and use the hook tfeach-system" >&2
    exit 2
  fi
  # The user's repository may have Rust settings of its own, and git's variables for hooks point to it.
  (
    cd "$clone"
    unset "${!GIT_@}"
    export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$installed/build}
    cargo install --quiet --locked --profile "${TFEACH_PROFILE:-release}" --path server/tfeach --root "$installed"
    rm -rf "$installed/build"
  )
fi
if [[ ${1:-} == --impact ]]; then
  exec "$installed/bin/tfeach" impact "${@:2}"
fi
# pre-commit puts the files after the user's flags, and a file's name may start with `-`.
arguments=()
for argument in "$@"; do
  if [[ $argument == -* && -f ./$argument ]]; then
    argument=./$argument
  fi
  arguments+=("$argument")
done
exec "$installed/bin/tfeach" check ${arguments[@]+"${arguments[@]}"}
