#!/usr/bin/env bash
# Usage: provide-python.sh install|print|skip BUILD_FOLDER bench|test|ci
# Creates a CPython 3.14 in the build folder when there is none, and conda can provide one. For the
# tests it also creates every release that objbench supports, and the programs that they try it
# on, in BUILD_FOLDER/pythons/NAME.
set -euo pipefail

mode=$1
build=$(realpath -m "$2")
set_name=$3
describe=$(dirname "$0")/../harness/python/describe.py
conda=$(command -v micromamba || command -v conda || true)
[[ $mode != skip ]] || exit 0
[[ $mode == install ]] || conda=

# docs/interpreters.md lists the same releases.
oracle='python=3.14.8=*_cp314'
declare -A others=(
    [3.12]='python=3.12.*=*_cpython'
    [3.13]='python=3.13.*=*_cp313'
    [3.14.0]='python=3.14.0=*_cp314'
    [3.14.7]='python=3.14.7=*_cp314'
    [3.15]='python=3.15.*=*_cp315'
    [3.14t]='python=3.14.*=*_cp314t'
    [tools]="$oracle pytest pytest-benchmark pip setuptools httpx gunicorn pyarrow-core"
    # conda-forge's build may want an older Python.
    [pyperf]=pyperf
)

# create PREFIX PACKAGE...
create() {
    [[ -n $conda ]] || return 1
    echo "Creating ${*:2} from conda-forge in $1" >&2
    rm -rf "$1"
    "$conda" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge \
        "${@:2}" >&2
}

has_oracle() {
    for candidate in python3.14 python3 "$build/python/bin/python3.14"; do
        facts=$("$candidate" -IB "$describe" 2>/dev/null) || continue
        [[ $(grep -cxE 'minor=14|free_threaded=0|abi=.+' <<<"$facts") != 3 ]] || return 0
    done
    return 1
}

if [[ -z ${OBJBENCH_PYTHON:-} ]] && ! has_oracle && ! create "$build/python" "$oracle"; then
    echo "No CPython 3.14, so the cpython arms will use python3 if it is 3.12 or later. To have" \
        "3.14, put one on PATH or in OBJBENCH_PYTHON, or install micromamba." >&2
fi

[[ $set_name != bench && ${OBJBENCH_PYTHON:-} != none ]] || exit 0
for name in "${!others[@]}"; do
    read -ra packages <<<"${others[$name]}"
    [[ -x $build/pythons/$name/bin/python3 ]] || create "$build/pythons/$name" "${packages[@]}" ||
        echo "No ${others[$name]}: its tests will be skipped." >&2
done
