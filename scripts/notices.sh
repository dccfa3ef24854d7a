#!/usr/bin/env bash
# Prints the licences of the libraries that are linked into tfeach on this platform, for a release to carry.
set -euo pipefail
cd "$(dirname "$0")/.."
shopt -s nullglob

echo "tfeach contains the following libraries. Each is available in source form from https://crates.io."
seen=$(mktemp -d)
trap 'rm -rf "$seen"' EXIT
crates=$(cargo tree --locked --package tfeach --edges normal,no-proc-macro --prefix none --format '{p} {l}')
grep -v '^tfeach' <<<"${crates// (\*)/}" | sort -u | while read -r name version licence; do
  printf '\n======== %s %s: %s\n' "$name" "${version#v}" "$licence"
  folders=("${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$name-${version#v}")
  # A crate may bundle C code, which has a licence of its own.
  find "${folders[0]:?is not unpacked}" -type f ! -name '*.rs' \
    \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'copyright*' -o -iname 'notice*' \) | sort |
    while IFS= read -r file; do
      printf '\n-------- %s\n' "${file#"${folders[0]}"/}"
      first=$seen/$(cksum <"$file")
      if [[ -f $first ]]; then
        cat "$first"
      else
        cat "$file"
        echo "The same text as ${file##*/} of $name, above." >"$first"
      fi
    done
done
