#!/usr/bin/env bash
# Regenerates the bundled provider table from the versions in server/eval/src/providers/bundled.txt.
# Needs terraform and cargo, and micromamba unless TF_MIRROR names a mirror folder that holds those versions.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CHECKPOINT_DISABLE=1

packages=()
requirements=""
while read -r source version; do
  name=${source#*/}
  packages+=("terraform-provider-$name=$version")
  requirements+="$name = { source = \"$source\", version = \"$version\" }"$'\n'
done < <(grep '^[a-z]' "$root/server/eval/src/providers/bundled.txt")

if [[ -z ${TF_MIRROR:-} ]]; then
  micromamba create --yes --quiet --prefix "$scratch/providers" --channel conda-forge "${packages[@]}"
  TF_MIRROR=$scratch/providers/plugins
fi

# Terraform lists its built-in provider only when the configuration uses it.
cat >"$scratch/main.tf" <<TF
terraform {
  required_providers {
    $requirements
  }
}
resource "terraform_data" "used" {}
TF

terraform -chdir="$scratch" init -input=false -plugin-dir="$(cd "$TF_MIRROR" && pwd)" >/dev/null
terraform -chdir="$scratch" providers schema -json >"$scratch/schemas.json"
cargo run --quiet --manifest-path "$root/Cargo.toml" --package tfeach-eval --example provider_table <"$scratch/schemas.json"
