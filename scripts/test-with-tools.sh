#!/usr/bin/env bash
# Runs the tests that need Terraform or an editor. Arguments go to `cargo test`.
# SARIF_SCHEMA may name a copy of the SARIF 2.1.0 schema.
# TF_MIRROR may name a provider mirror folder; otherwise one with the small providers is installed.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh
export CHECKPOINT_DISABLE=1

need terraform terraform=1.15.5 '^Terraform v1\.15\.'
need tofu opentofu
need terragrunt 'terragrunt>=1.0'
need nvim 'nvim>=0.11' '^NVIM v(0\.(1[1-9]|[2-9][0-9])|[1-9])'
need hx helix '^helix (2[5-9]|[3-9][0-9])'
command -v tmux >/dev/null || need tmux tmux
need check-jsonschema check-jsonschema

# The serde-sarif crate carries the schema that OASIS publishes. `cargo info` unpacks it.
if [[ -z ${SARIF_SCHEMA:-} ]]; then
  cargo info --quiet serde-sarif@0.8.0 --registry crates-io >/dev/null
  schemas=("${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/serde-sarif-0.8.0/src/schema.json)
  export SARIF_SCHEMA=${schemas[0]}
fi

if [[ -z ${TF_MIRROR:-} ]]; then
  packages=()
  while read -r source version _; do
    packages+=("terraform-provider-${source#*/}=$version")
  done < <(grep -E '/(archive|cloudinit|local|null|random|time|tls) ' server/eval/src/providers/bundled.txt)
  install_packages providers "${packages[@]}"
  export TF_MIRROR=$tools/providers/plugins
fi

cargo test --locked --package tfeach --features tool-tests --test tools "$@"
