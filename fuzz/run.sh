#!/usr/bin/env bash
# Usage: fuzz/run.sh parsers|project|state|terragrunt|test|lock|baseline|git [SECONDS]
# Seeds a target and runs it for that much processor time. It needs a C++ compiler.
set -euo pipefail
cd "$(dirname "$0")"
target=${1:?name a target}
corpus=corpus/$target
mkdir -p "$corpus" artifacts

# Prints the files below a folder that pass the tests of `find`, each after a line `--- path`.
joined() {
  local folder=$1 file
  shift
  while IFS= read -r file; do
    printf '\n--- %s\n' "${file#"$folder"}"
    cat "$file"
  done < <(find "$folder" -type f "$@")
}

# A pack, an index and packed references, as git itself writes them.
packed_repository() (
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  git() { command git -C "$scratch" -c user.name=fuzz -c user.email=fuzz@example.com -c core.compression=0 "$@"; }
  git init --quiet --template=
  for side in before after; do
    cp ../tests/changes/resource-rename/$side/*.tf "$scratch"
    git add --all
    git commit --quiet --message=$side
  done
  git branch base HEAD^
  git gc --quiet
  joined "$scratch/" ! -path '*/logs/*'
  printf '\n--- .git/refs/empty\n'
)

case $target in
  parsers)
    find ../tests/cases -type f ! -name verdict.json | while IFS= read -r file; do
      cp "$file" "$corpus/$(tr / - <<<"${file#../tests/cases/}")"
    done
    ;;
  project)
    for folder in ../tests/cases/*/*/; do
      joined "$folder" ! -name verdict.json >"$corpus/$(tr / - <<<"${folder#../tests/cases/}")"
    done
    ;;
  *)
    cp "../tests/readers/$target"*.txt "$corpus"
    [[ $target != git ]] || packed_repository >"$corpus/packed"
    target=readers
    ;;
esac

# Our crates have no unsafe code, so a sanitizer would add little, and without one stable Rust will do.
coverage=(level=4 inline-8bit-counters pc-table trace-compares)
host=$(rustc -vV | sed -n 's/^host: //p')
RUSTFLAGS="-Cpasses=sancov-module ${coverage[*]/#/-Cllvm-args=-sanitizer-coverage-}" \
  cargo build --release --target "$host" --bin "$target"

seconds=${2:-600}
TIMEFORMAT='%U %S'
while ((seconds > 0)); do
  # The fuzzer counts wall time, of which it may get only a share.
  used=$({ time RAYON_NUM_THREADS=1 "target/$host/release/$target" "$corpus" -artifact_prefix=artifacts/ \
    -max_total_time="$seconds" -max_len=6000 -timeout=120 -rss_limit_mb=2048 -print_final_stats=1 2>&3; } 3>&2 2>&1)
  seconds=$((seconds - $(awk '{ print int($1 + $2) + 1 }' <<<"$used")))
done
