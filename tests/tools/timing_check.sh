#!/usr/bin/env bash
# Measures how sharp and how true the timing is. Run it on an idle machine, with objbench on PATH.
#   timing_check.sh sharpness RUN [SECOND_RUN]   folders that `objbench run` wrote
#   timing_check.sh bias FOLDER [PLAIN_ROUNDS]   turns against 100 plain rounds; about half an hour
# ARMS and WORKLOADS change what `bias` measures. It keeps the runs that FOLDER already has.
# shellcheck disable=SC2016
set -euo pipefail
here=$(dirname "$0")

sharpness() {
    local runner
    runner=$(dirname "$(realpath "$(command -v objbench)")")/../libexec/objbench/objbench-run-pymalloc
    jq -rn -L "$here" --slurpfile runner <("$runner" --mode describe) '
        include "timing";
        ($runner[0].workloads | map(select(.own_process | not).name)) as $small
        | [inputs | cells] as $runs
        | ($runs[] | map(select(.arm != "pymalloc")) as $arms | map(select(.arm == "pymalloc")) as $twins
           | "Small workloads: \($arms | map(select(.workload | IN($small[]))) | widths)",
             "Their group means: \($arms | map(select(.workload | IN($small[]))) | group_means | widths)",
             "Large workloads and traces: \($arms | map(select(.workload | IN($small[]) | not)) | widths)",
             "Identical arms: differ by \($twins | map(.log | fabs) | median | percent) (median); the interval covers 1 in \($twins | map(select((.log | fabs) <= .half)) | length) of \($twins | length)",
             ""),
          ($runs | select(length == 2) | (.[1] | by_cell) as $second | .[0] | by_cell | to_entries
           | "Between the runs a cell moves by \(map(select($second[.key]) | .value.log - $second[.key].log | fabs) | median | percent) (median)")
        ' "${@/%//results.json}"
}

bias() {
    local folder=$1 plain_rounds=${2:-100}
    local workloads=create/int/2digit,create/burst/tuple,hash/tuple_cold/3,set/add/int/1e3
    workloads+=,set/hit/tuple/1e5,heap/live/1e6,heap/survivors,pairs/divmod,threads/create/2
    workloads+=,trace/puzzle_search
    local plan=(run --measure time --workloads "${WORKLOADS:-$workloads}"
        --arms "${ARMS:-pymalloc,pymalloc-tuned,jemalloc,mimalloc}")
    [[ -d $folder/turns ]] || objbench "${plan[@]}" --rounds 15 --out "$folder/turns" >/dev/null
    [[ -d $folder/plain ]] ||
        objbench "${plan[@]}" --rounds "$plain_rounds" --timing plain --out "$folder/plain" >/dev/null
    jq -rn -L "$here" '
        include "timing";
        def shown: "\(.log | exp * 1000 | round / 1000) ±\(.half | percent)";
        [inputs | cells | map(select(.arm != "pymalloc")) | by_cell] as [$turns, $plain]
        | [$turns | to_entries[] | .value as $t | $plain[.key] as $p | ($t.log - $p.log | fabs) as $gap
           | {gap: $gap, agrees: ($gap <= 0.03 or $gap <= $t.half + $p.half),
              text: "\(.key): turns \($t | shown), plain \($p | shown)"}]
        | (.[] | .text + (if .agrees then "" else "  DISAGREE" end)),
          "\(map(select(.agrees)) | length) of \(length) agree; the median gap is \(map(.gap) | median | percent)",
          (select(all(.agrees) | not) | "" | halt_error(1))
        ' "$folder/turns/results.json" "$folder/plain/results.json"
}

case ${1:-} in
sharpness | bias) "$@" ;;
*)
    sed -n '2,5s/^# //p' "$0" >&2
    exit 2
    ;;
esac
