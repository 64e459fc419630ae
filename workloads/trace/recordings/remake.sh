#!/bin/bash
# Records the bundled traces again. Usage: remake.sh OBJBENCH PYTHON [FOLDER]
# At these scales start-up and imports are under a fifth of each trace's events, and one replay of
# all three takes about a fifth of a second.
set -euo pipefail

objbench=$(realpath "$1")
python=$(realpath "$(command -v "$2")")
here=$(dirname "$(realpath "$0")")
folder=$(realpath "${3:-$here}")

# With no environment, no site packages and no paths, a trace says nothing of the machine.
record() {
    env -i PYTHONHASHSEED=0 "$objbench" record --values --no-paths --level 19 \
        -o "$folder/$1.trace" -- "$python" -S -P -B "$1.py" "$2"
    "$python" -B "$here/check_private.py" "$folder/$1.trace"
    chmod 644 "$folder/$1.trace"
}

cd "$here/../programs"
record ast_compile 0.025
record groupby_churn 0.012
record puzzle_search 0.015
