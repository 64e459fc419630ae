#!/usr/bin/env bash
# Measures how sharp and how true the timing is. Run it on an idle machine, with objbench on PATH.
#   timing_check.sh sharpness RUN [SECOND_RUN]   folders that `objbench run` wrote
#   timing_check.sh bias FOLDER [STRETCHES]      30 rounds of turns against 100 plain ones, in 10 stretches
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
             "Large workloads and traces: \($arms | map(select((.workload | IN($small[]) or startswith("program/")) | not)) | widths)",
             "Programs: \($arms | map(select(.workload | startswith("program/"))) | widths)",
             "Identical arms: differ by \($twins | map(.log | fabs) | median | percent) (median); the interval covers 1 in \($twins | map(select((.log | fabs) <= .half)) | length) of \($twins | length)",
             ""),
          ($runs | select(length == 2) | (.[1] | by_cell) as $second | .[0] | by_cell | to_entries
           | "Between the runs a cell moves by \(map(select($second[.key]) | .value.log - $second[.key].log | fabs) | median | percent) (median)")
        ' "${@/%//results.json}"
}

bias() {
    local folder=$1 stretches=${2:-10} stretch
    local workloads=create/int/2digit,create/burst/tuple,hash/tuple_cold/3,set/add/int/1e3
    workloads+=,set/hit/tuple/1e5,heap/live/1e6,heap/survivors,pairs/divmod,threads/create/2
    workloads+=,trace/puzzle_search,program/xml_catalogue
    local plan=(run --measure time --workloads "${WORKLOADS:-$workloads}"
        --arms "${ARMS:-pymalloc,pymalloc-tuned,jemalloc,mimalloc}")
    # The methods alternate, because a true ratio moves with the load on the host.
    for ((stretch = 0; stretch < stretches; stretch++)); do
        [[ -d $folder/turns-$stretch ]] ||
            objbench "${plan[@]}" --rounds 3 --out "$folder/turns-$stretch" >/dev/null
        [[ -d $folder/plain-$stretch ]] ||
            objbench "${plan[@]}" --rounds 10 --timing plain --out "$folder/plain-$stretch" >/dev/null
    done
    jq -rn -L "$here" '
        include "timing";
        def shown: "\(.log | exp * 1000 | round / 1000) ±\(.half | percent)";
        [inputs | (input_filename | split("/")[-2][:5]) as $method | cells[] | select(.arm != "pymalloc") + {$method}]
        | group_by(.method)
        | map(group_by([.workload, .arm]) | map(.[0] + (map(.logs[]) | estimate)) | by_cell) as [$plain, $turns]
        | [$turns | to_entries[] | .value as $t | $plain[.key] as $p | ($t.log - $p.log | fabs) as $gap
           | {gap: $gap, agrees: ($gap <= 0.03 or $gap <= $t.half + $p.half),
              text: "\(.key): turns \($t | shown), plain \($p | shown)"}]
        | (.[] | .text + (if .agrees then "" else "  DISAGREE" end)),
          "\(map(select(.agrees)) | length) of \(length) agree; the median gap is \(map(.gap) | median | percent)",
          (select(all(.agrees) | not) | "" | halt_error(1))
        ' "$folder"/{turns,plain}-*/results.json
}

case ${1:-} in
sharpness | bias) "$@" ;;
*)
    sed -n '2,5s/^# //p' "$0" >&2
    exit 2
    ;;
esac
