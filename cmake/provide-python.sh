#!/usr/bin/env bash
# Usage: provide-python.sh install|print|skip BUILD_FOLDER
# Creates a CPython 3.14 in the build folder when there is none, and conda can provide one.
set -euo pipefail

mode=$1
prefix=$(realpath -m "$2")/python
describe=$(dirname "$0")/describe_python.py

[[ -z ${OBJBENCH_PYTHON:-} ]] || exit 0
for candidate in python3.14 python3 "$prefix/bin/python3.14"; do
    "$candidate" -I "$describe" >/dev/null 2>&1 && exit 0
done

conda=$(command -v micromamba || command -v conda || true)
if [[ -n $conda && $mode == install ]]; then
    echo "Creating CPython 3.14.8 from conda-forge in $prefix" >&2
    rm -rf "$prefix"
    "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        'python=3.14.8=*_cp314' >&2 && exit 0
fi
echo "No CPython 3.14: the cpython arms, record and live will be missing. To have them, put one" \
    "on PATH or in OBJBENCH_PYTHON, or install micromamba." >&2
