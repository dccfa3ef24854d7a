# shellcheck shell=bash
# Sourced by scripts that need a tool. What is not on PATH is installed from conda-forge into .tools/.

tools=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/.tools

# install_packages NAME PACKAGE...: installs into .tools/NAME, unless those packages are there already.
install_packages() {
  local prefix=$tools/$1
  shift
  if [[ -f $prefix/.installed && $(<"$prefix/.installed") == "$*" ]]; then
    return
  fi
  if ! command -v micromamba >/dev/null; then
    echo "error: install $*, or install micromamba so that this script can fetch them" >&2
    exit 2
  fi
  if ! micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"; then
    echo "error: micromamba could not install $*" >&2
    exit 2
  fi
  echo "$*" >"$prefix/.installed"
}

# need PROGRAM PACKAGE [PATTERN]: PATTERN is what `PROGRAM --version` must match for the one on PATH to do.
need() {
  if [[ ! $("$1" --version 2>/dev/null) =~ ${3:-.} ]]; then
    install_packages "$1" "$2"
    PATH=$tools/$1/bin:$PATH
  fi
}
