#!/usr/bin/env bash
# Checks that workloads measure what they say. Run it on an idle machine, with objbench on PATH.
#   workload_check.sh cycle [ROUNDS]            a cycle of inputs 16 times as long moves no row by over 3%
#   workload_check.sh python PYTHON [ROUNDS]    large workloads beside the same work written in Python
#   workload_check.sh releases PY313 PY3140 PY3148 [TRIALS]   gates on the tuple-keyed build
# ARM and WORKLOADS change what `cycle` measures.
# shellcheck disable=SC2016
set -euo pipefail
here=$(dirname "$0")
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

# The time is long enough for a process to go round the usual cycle of 64 passes. A cycle of one
# pass shows what a predictor would learn, and so that this check can fail.
cycle() {
    local arm=${ARM:-pymalloc}
    objbench run --measure time --rounds "${1:-10}" --min-time 20 --out "$out/run" \
        --arms "$arm,$arm:input_cycle=1024,$arm:input_cycle=1" \
        --workloads "${WORKLOADS:-create,hash,compare,set,dict,keys}" >/dev/null
    jq -r -L "$here" '
        include "timing";
        def against($usual): [.metrics.ns_per_op, $usual.metrics.ns_per_op] | transpose
            | map(.[0] / .[1] | log) | estimate;
        def shown: "\(.log | exp - 1 | percent) ±\(.half | percent)";
        [.rows | group_by(.workload)[] | sort_by(.arm) as [$usual, $short, $long]
         | {name: $usual.workload, long: ($long | against($usual)), short: ($short | against($usual))}
         | .over = ((.long.log | fabs) > 0.03) | .moved = ((.long.log | fabs) - .long.half > 0.03)]
        | (.[] | "\(.name): 16 times as long \(.long | shown), one pass \(.short | shown)"
                 + if .moved then "  MOVED" elif .over then "  unresolved" else "" end),
          "\(map(select(.over | not)) | length) of \(length) rows moved by 3% or less; a cycle of one pass moves \(map(select((.short.log | fabs) - .short.half > 0.03)) | length) by more",
          (select(any(.moved)) | "" | halt_error(1))' "$out/run/results.json"
}

# Python adds its own time to every arm, so its ratios lie nearer to 1.
python() {
    local rounds=${2:-7} arms=(glibc jemalloc mimalloc tcmalloc) arm name round parts
    local names=(heap/live/1e6 heap/lifetimes block/mixed block/large block/grow/list threads/turnover
        set/add/int/1e6 dict/build/int/1e6 gc/build/containers)
    parts=$(dirname "$(realpath "$(command -v objbench)")")/../libexec/objbench
    local -A library
    for arm in "${arms[@]}"; do
        library[$arm]=$("$parts/objbench-run-$arm" --mode describe | jq -r .malloc_library)
    done
    objbench run --measure time --rounds "$rounds" --arms "pymalloc,$(IFS=,; echo "${arms[*]}")" \
        --workloads "$(IFS=,; echo "${names[*]}")" --out "$out/run" >/dev/null
    for name in "${names[@]}"; do
        for ((round = 0; round < rounds; round++)); do
            usual=$("$1" "$here/workloads_in_python.py" "$name")
            for arm in "${arms[@]}"; do
                ns=$(PYTHONMALLOC=malloc LD_PRELOAD=${library[$arm]} "$1" "$here/workloads_in_python.py" "$name")
                echo "{\"cell\": \"$name on $arm\", \"ratio\": [$ns, $usual]}"
            done
        done
    done >"$out/python"
    jq -rs -L "$here" --slurpfile run "$out/run/results.json" '
        include "timing";
        def shown: . * 100 | round / 100;
        ($run[0] | cells | by_cell) as $suite | group_by(.cell)[] | $suite[.[0].cell] as $cell
        | "\(.[0].cell): suite \($cell.log | exp | shown) ±\($cell.half | percent), Python \(map(.ratio[0] / .ratio[1]) | median | shown)"
        ' "$out/python"
}

releases() {
    local trials=${4:-3} trial new slower
    for new in "$2" "$3"; do
        slower=0
        for ((trial = 0; trial < trials; trial++)); do
            objbench gate "$1" "$new" --workloads gc/build/tuple_keys --out "$out/gate" >"$out/said" ||
                (($? == 1))
            slower=$((slower + $(jq '[.. | objects | select(.metric? == "time" and .verdict? == "regressed")] | length' "$out/gate/verdicts.json")))
        done
        echo "$("$1" -V) to $("$new" -V): failed on time in $slower of $trials gates"
    done
}

case ${1:-} in
cycle | python | releases) "$@" ;;
*)
    sed -n '2,6s/^# //p' "$0" >&2
    exit 2
    ;;
esac
