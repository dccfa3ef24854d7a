#!/usr/bin/env bash
# Runs the tests that need Terraform or an editor. Arguments go to `cargo test`.
# TF_MIRROR may name a provider mirror folder; otherwise one with the small providers is installed.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh
export CHECKPOINT_DISABLE=1

need terraform terraform=1.15.5 '^Terraform v1\.15\.'
need nvim 'nvim>=0.11' '^NVIM v(0\.(1[1-9]|[2-9][0-9])|[1-9])'

if [[ -z ${TF_MIRROR:-} ]]; then
  packages=()
  while read -r source version; do
    packages+=("terraform-provider-${source#*/}=$version")
  done < <(grep -E '/(archive|cloudinit|local|null|random|time|tls) ' server/eval/src/providers/bundled.txt)
  install_packages providers "${packages[@]}"
  export TF_MIRROR=$tools/providers/plugins
fi

cargo test --locked --package tfeach --features tool-tests --test tools "$@"
