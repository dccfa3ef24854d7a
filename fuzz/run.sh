#!/usr/bin/env bash
# Usage: fuzz/run.sh parsers|project [SECONDS]
# Seeds the target from tests/cases and runs it. It needs cargo-fuzz and a C++ compiler.
set -euo pipefail
cd "$(dirname "$0")"
target=${1:?name a target: parsers or project}
corpus=corpus/$target
mkdir -p "$corpus"

for folder in ../tests/cases/*/*/; do
  seed=$corpus/$(basename "$(dirname "$folder")")-$(basename "$folder")
  rm -f "$seed"
  while IFS= read -r file; do
    name=${file#"$folder"}
    if [ "$target" = project ]; then
      { printf '\n--- %s\n' "$name"; cat "$file"; } >>"$seed"
    else
      cp "$file" "$seed-${name//\//-}"
    fi
  done < <(find "$folder" -type f ! -name verdict.json)
done

# Our crates have no unsafe code, so a sanitizer would add little, and without one stable Rust will do.
RAYON_NUM_THREADS=1 cargo fuzz run --sanitizer none --debug-assertions "$target" -- \
  -max_total_time="${2:-600}" -max_len=4096 -timeout=20 -rss_limit_mb=1024 -print_final_stats=1
