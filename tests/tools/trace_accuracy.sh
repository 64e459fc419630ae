#!/usr/bin/env bash
# Measures how well replays predict real programs. Use an idle machine, and allow a few minutes a program.
# Usage: trace_accuracy.sh BUILD_DIR OUT_DIR PYTHON PROGRAM.py...
# STEPS picks some of "record check live tables". ROUNDS is the number of runs of each kind.
set -euo pipefail
export LC_ALL=C PYTHONHASHSEED=0

build=$1 out=$2 python=$3
shift 3
objbench=$build/bin/objbench
rounds=${ROUNDS:-5}

# timed KIND COMMAND...: adds a line to the program's times.
timed() {
    local TIMEFORMAT="{\"kind\": \"$1\", \"wall\": %R, \"user\": %U, \"system\": %S}"
    { time "${@:2}" >>"$folder/log" 2>&1; } 2>>"$folder/times.json"
}

step_record() {
    rm -f "$folder/times.json"
    for ((round = 0; round < rounds; round++)); do
        timed plain "${command[@]}"
        timed blocks "$objbench" record --no-values -o "$folder/blocks.trace" -- "${command[@]}"
        timed values "$objbench" record --values -o "$folder/values.trace" -- "${command[@]}"
    done
    "$build/tests/trace/replay_loop_cost" "$folder/blocks.trace" >"$folder/loop.json"
}

# The replay fails at the first hash or comparison that differs from CPython's.
step_check() {
    "$objbench" run --trace "$folder/values.trace" --arms pymalloc --measure count \
        --out "$folder/check" >>"$folder/log"
}

step_live() {
    "$objbench" live --trace "$folder/blocks.trace" --arms glibc,jemalloc,mimalloc,tcmalloc \
        --rounds "$rounds" --out "$folder/live" -- "${command[@]}" </dev/null >>"$folder/log"
}

step_tables() {
    jq -n --arg name "${folder##*/}" --argjson blocks_bytes "$(stat -c %s "$folder/blocks.trace")" \
        --slurpfile times "$folder/times.json" --slurpfile loop "$folder/loop.json" \
        --slurpfile check "$folder/check/results.json" --slurpfile live "$folder/live/live.json" \
        '{$name, $blocks_bytes, $times, loop_ns: $loop[0], live: $live[0],
          summary: first($check | .. | .traces? | objects)["trace/values"]}' >"$folder/figures.json"
    figures+=("$folder/figures.json")
}

figures=()
for program in "$@"; do
    folder=$out/$(basename "$program" .py)
    command=("$python" "$program")
    mkdir -p "$folder"
    for step in ${STEPS:-record check live tables}; do
        "step_$step"
    done
done
((${#figures[@]} == 0)) || jq -rsf "$(dirname "$0")/trace_accuracy.jq" "${figures[@]}"
