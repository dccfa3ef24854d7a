#!/usr/bin/env bash
# Regenerates the bundled provider table from the releases in server/eval/src/providers/bundled.txt.
# Needs terraform, cargo, micromamba, and Linux with `unshare` and `ip`. See docs/providers.md.
#
#   provider-table.sh [schemas | probe | write]    with no argument, all three steps
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/tools.sh
source "$root/scripts/tools.sh"
export CHECKPOINT_DISABLE=1

# Each release has a folder here, with its program, its schemas and the answers so far.
releases=$tools/providers

# Prints NAME-VERSION for each release.
bundled() {
  awk '/^[a-z]/ { sub(".*/", "", $1); print $1 "-" $2 }' "$root/server/eval/src/providers/bundled.txt"
}

# Providers are run only where there is no network to reach.
offline() {
  unshare --net --map-root-user sh -c 'ip link set lo up && exec "$@"' sh "$@"
}

schemas() {
  for release in $(bundled); do
    local name=${release%-*} version=${release##*-} folder=$releases/$release
    [[ -s $folder/schema.json ]] && continue
    if [[ $name == terraform ]]; then
      # Terraform lists its built-in provider only when the configuration uses it.
      mkdir -p "$folder/plugins"
      echo 'resource "terraform_data" "used" {}' >"$folder/main.tf"
    else
      install_packages "providers/$release" --no-deps "terraform-provider-$name=$version"
      echo "provider \"$name\" {}" >"$folder/main.tf"
    fi
    offline terraform -chdir="$folder" init -input=false -plugin-dir="$folder/plugins" >/dev/null
    offline terraform -chdir="$folder" providers schema -json >"$folder/schema.part"
    mv "$folder/schema.part" "$folder/schema.json"
  done
}

probe() {
  install_packages probe python=3.12 grpcio msgpack-python
  for release in $(bundled); do
    offline "$tools/probe/bin/python" "$root/scripts/providers/main.py" "$releases/$release"
  done
}

write() {
  cargo run --quiet --manifest-path "$root/Cargo.toml" --package tfeach-eval --example provider_table "$releases"
}

case ${1:-all} in
  schemas | probe | write) "$1" ;;
  all) schemas; probe; write ;;
  *) echo "error: the steps are schemas, probe and write" >&2; exit 2 ;;
esac
