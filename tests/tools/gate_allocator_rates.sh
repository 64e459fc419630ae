#!/usr/bin/env bash
# Usage: tests/tools/gate_allocator_rates.sh [BUILD_FOLDER [OUT_FOLDER]]
# Measures how often `gate --threshold time=2`, on time alone, catches an allocator that is 4% slower,
# and how often it raises an alarm on identical ones. Exits 1 unless that is always and never.
#   SAME_TRIALS, PLANTED_TRIALS  how many runs (100 and 10)
#   WORKLOADS                    what is gated (create/tuple/3); the slowdown is sized on the first
set -euo pipefail
export LC_ALL=C
unset GITHUB_STEP_SUMMARY
# shellcheck source=tests/gate/plant.sh
source "$(dirname "$0")/../gate/plant.sh"

objbench=$(realpath "${1:-build}")/bin/objbench
workloads=${WORKLOADS:-create/tuple/3}
target=${workloads%%,*}
scale=0.05
mkdir -p "${2:-results/gate-allocator-rates}"
cd "${2:-results/gate-allocator-rates}"

# The slowdown of slow.so in percent: the median of many paired rounds, taken without the gate.
size_of_flaw() {
    "$objbench" run --allocator old=sound.so --allocator new=slow.so --measure time --rounds 150 \
        --arms old-nofreelist,new-nofreelist --workloads "$target" --scale $scale --out size \
        >size.log 2>&1
    jq '.rows | map({key: .arm, value: .metrics.ns_per_op}) | from_entries
        | [.["new-nofreelist"], .["old-nofreelist"]] | transpose | map(.[0] / .[1]) | sort
        | (.[length / 2 | floor] - 1) * 100' size/results.json
}

# The flaw costs time in the kernel, which no count of instructions sees.
calibrate() {
    local period=2000 size
    for _ in {1..12}; do
        plant slow.so time "$period"
        size=$(size_of_flaw)
        printf 'a flaw in every %d calls adds %.2f%%\n' "$period" "$size"
        if jq -en "$size >= 3.7 and $size <= 4.2" >/dev/null; then return; fi
        period=$(jq -n "$period * ([$size / 4, 0.3] | max) | round")
    done
    echo "cannot plant 4% more time" >&2
    exit 2
}

# trials LIBRARY COUNT: appends a line for each to trials.jsonl.
trials() {
    for ((number = 0; number < $2; number++)); do
        local start=$EPOCHREALTIME status=0
        "$objbench" gate sound.so "$1.so" --arms malloc-nofreelist --workloads "$workloads" \
            --scale $scale --threshold time=2 --threshold instructions=off --threshold rss=off \
            --out trial >trial.log 2>&1 || status=$?
        [[ $status == [014] ]] || { cat trial.log >&2 && exit 2; }
        jq -c --arg new "$1" --arg target "$target" "{\$new, status: $status,
            seconds: ($EPOCHREALTIME - $start), unsure: any(.rows[]; .verdict == \"inconclusive\"),
            caught: any(.rows[]; .workload == \$target and .verdict == \"regressed\")}" \
            trial/verdicts.json >>trials.jsonl
    done
}

plant sound.so none
cp sound.so same.so
calibrate
rm -f trials.jsonl
trials slow "${PLANTED_TRIALS:-10}"
trials same "${SAME_TRIALS:-100}"

jq -rs 'def count(condition): map(select(condition)) | length;
    group_by(.new)[] | (.[0].new == "same") as $same
    | (if $same then count(.status == 1) else count(.caught) end) as $alarms
    | "\(if $same then "identical" else "4% slower" end): \($alarms) alarms in \(length) runs, "
      + "\(count(.unsure)) with an unresolved row, \(count(.status == 4)) not judged; slowest \(map(.seconds) | max * 10 | round / 10) s; "
      + "target \(if $alarms == (if $same then 0 else length end) then "met" else "MISSED" end)"' \
    trials.jsonl | tee rates.txt
echo "load average: $(cut -d' ' -f1-3 /proc/loadavg)"
! grep -q MISSED rates.txt
