#!/bin/bash
# Records the bundled traces again. Usage: remake.sh OBJBENCH PYTHON [FOLDER]
# The scales keep all three within 5 MB, and one replay of them all to about a third of a second.
set -euo pipefail

objbench=$(realpath "$1")
python=$(realpath "$(command -v "$2")")
here=$(dirname "$(realpath "$0")")
folder=$(realpath "${3:-$here}")

# With no environment, no site packages and no paths, a trace says nothing of the machine.
record() {
    env -i PYTHONHASHSEED=0 "$objbench" record --no-paths --level 19 -o "$folder/$1.trace" -- \
        "$python" -S -P -B "$1.py" "$2"
    chmod 644 "$folder/$1.trace"
}

cd "$here/../programs"
record ast_compile 0.125
record groupby_churn 0.07
record puzzle_search 0.05
