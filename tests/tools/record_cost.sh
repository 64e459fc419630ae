#!/usr/bin/env bash
# Times programs plain, recorded without values, under memray and under tracemalloc, in turns, and
# prints the median of each round's ratio to plain. Use an idle machine with two cores or more.
# Usage: record_cost.sh BUILD_DIR PYTHON PROGRAM.py...
# PYTHON needs memray (conda-forge has it). ROUNDS is the number of runs of each kind, and KINDS
# picks some of "record values memray tracemalloc".
set -euo pipefail
export LC_ALL=C PYTHONHASHSEED=0

objbench=$1/bin/objbench python=$2
shift 2
read -ra kinds <<<"${KINDS:-record memray tracemalloc}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# All three give each allocation its line. memray and tracemalloc keep their default depths.
run() {
    case $1 in
    plain) "$python" "$2" ;;
    record) "$objbench" record --no-values -o "$scratch/output" -- "$python" "$2" ;;
    values) "$objbench" record --values -o "$scratch/output" -- "$python" "$2" ;;
    memray) "$python" -m memray run --quiet --trace-python-allocators -o "$scratch/output" "$2" ;;
    tracemalloc) "$python" -X tracemalloc "$2" ;;
    *) echo "no kind '$1'" && return 2 ;;
    esac
}

# The recorder is compiled for an interpreter on first use.
"$objbench" record -o /dev/null -- "$python" -c pass 2>/dev/null
echo "| Wall (CPU) time against plain | Plain, s |$(printf ' %s |' "${kinds[@]}")"
echo "|---|--:|$(printf -- '--:|%.0s' "${kinds[@]}")"
for program in "$@"; do
    for ((round = 0; round < ${ROUNDS:-5}; round++)); do
        for kind in plain "${kinds[@]}"; do
            rm -f "$scratch/output"
            TIMEFORMAT="{\"kind\": \"$kind\", \"wall\": %R, \"user\": %U, \"system\": %S}"
            if ! { time run "$kind" "$program" >"$scratch/log" 2>&1; } 2>&1; then
                cat "$scratch/log" >&2
                exit 1
            fi
        done
    done >"$scratch/times"
    jq -rs --arg name "$(basename "$program" .py)" '
        def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2 * 100 | round / 100;
        def times($kind; time): map(select(.kind == $kind) | time);
        def ratio($kind; time): [times($kind; time), times("plain"; time)] | transpose | map(.[0] / .[1]) | median;
        [$name, (times("plain"; .wall) | median | tostring),
         ($ARGS.positional[] as $kind | "\(ratio($kind; .wall))x (\(ratio($kind; .user + .system))x)")]
        | "| " + join(" | ") + " |"' --args "${kinds[@]}" <"$scratch/times"
done
