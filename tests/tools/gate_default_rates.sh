#!/usr/bin/env bash
# Usage: tests/tools/gate_default_rates.sh [BUILD_FOLDER [OUT_FOLDER]]
# Measures how often the gate, at its default thresholds, raises a false alarm and catches each of three
# planted regressions, with the other cores kept busy. Exits 1 if a target is missed.
#   SAME_TRIALS, PLANTED_TRIALS  how many runs (40 and 10)
#   WORKLOADS                    what is gated; the regressions are sized on the first
#   SPINNERS                     processes of load (all cores but one); 0 on a machine that is busy
set -euo pipefail
export LC_ALL=C
unset GITHUB_STEP_SUMMARY
# shellcheck source=tests/gate/plant.sh
source "$(dirname "$0")/../gate/plant.sh"

build=$(realpath "${1:-build}")
out=${2:-results/gate-rates}
same_trials=${SAME_TRIALS:-40}
planted_trials=${PLANTED_TRIALS:-10}
spinners=${SPINNERS:-$(($(nproc) - 1))}
workloads=${WORKLOADS:-heap/live/1e6,create/tuple/3,hash/tuple_cold/3,set/add/int/1e3}
target=${workloads%%,*}
scale=0.25
objbench=$build/bin/objbench
mkdir -p "$out"
cd "$out"

# The load yields to the gate when that wants every core, and fills them the rest of the time.
load=()
trap '((${#load[@]} == 0)) || kill "${load[@]}"' EXIT
for ((i = 0; i < spinners; i++)); do
    nice -n 19 sha256sum /dev/zero &
    load+=($!)
done

# The sizes below are taken without the gate. Each is the change from sound.so to LIBRARY on the
# target, in percent.

# total LIBRARY PASSES: every instruction of one process.
total() {
    LD_PRELOAD=$PWD/$1 valgrind --quiet --tool=cachegrind --cache-sim=no --log-file=cachegrind.log \
        --cachegrind-out-file=cachegrind.out "$build/libexec/objbench/objbench-run-preload" \
        --mode fixed --library "$PWD/$1" --scale $scale --passes "$2" "$target" >/dev/null
    awk '$1 == "summary:" { print $2 }' cachegrind.out
}

pass_instructions() { echo $(($(total "$1" 1) - $(total "$1" 0))); }

# paired LIBRARY PASS ROUNDS METRIC: the median of paired ratios.
paired() {
    "$objbench" run --allocator old=sound.so --allocator "new=$1" --arms old,new --measure "$2" \
        --rounds "$3" --workloads "$target" --scale $scale --out size >size.log 2>&1
    jq --arg metric "$4" '.rows | sort_by(.arm) | map(.metrics[$metric]) | transpose
        | map(.[0] / .[1]) | sort | (.[length / 2 | floor] - 1) * 100' size/results.json
}

size_of_instructions() { jq -n "($(pass_instructions "$1") / $sound_instructions - 1) * 100"; }
size_of_rss() { paired "$1" memory 1 peak_rss_bytes; }
size_of_time() { paired "$1" time 101 ns_per_op; }

# calibrate FLAW PERCENT TOLERANCE: builds FLAW.so, at most PERCENT and at most TOLERANCE less.
calibrate() {
    local period=200 size
    for _ in {1..10}; do
        plant "$1.so" "$1" "$period"
        size=$("size_of_$1" "$1.so")
        printf '%s: a flaw in every %d calls adds %.2f%%\n' "$1" "$period" "$size"
        if jq -en "$size <= $2 and $size >= $2 - $3" >/dev/null; then return; fi
        period=$(jq -n "$period * ([$size / ($2 - $3 / 2), 0.1] | max) | round")
    done
    echo "cannot plant $2% more $1" >&2
    exit 2
}

# trial LIBRARY NUMBER: appends a line to trials.jsonl.
trial() {
    local folder=trials/$1-$2 start=$SECONDS status=0
    "$objbench" gate sound.so "$1.so" --workloads "$workloads" --scale $scale --out "$folder" \
        >trial.log 2>&1 || status=$?
    jq -c --arg planted "$1" --argjson status $status --argjson seconds $((SECONDS - start)) \
        --argjson load "$(cut -d' ' -f1 /proc/loadavg)" \
        '{$planted, $status, $seconds, $load, rows: [.rows[] | {workload, metric, verdict}]}' \
        "$folder/verdicts.json" >>trials.jsonl
}

plant sound.so none
cp sound.so same.so
if ((planted_trials > 0)); then
    sound_instructions=$(pass_instructions sound.so)
    calibrate instructions 2 0.1
    calibrate rss 5 0.3
    calibrate time 20 2
    printf 'time: the flaw adds %.2f%% instructions\n' "$(size_of_instructions time.so)"
fi

rm -rf trials trials.jsonl
for ((number = 1; number <= same_trials || number <= planted_trials; number++)); do
    if ((number <= same_trials)); then trial same $number; fi
    if ((number <= planted_trials)); then
        for flaw in instructions rss time; do trial $flaw $number; done
    fi
done

# A regression counts as caught only on the target, by the metric that it was planted in.
jq -rs --arg workload "$target" '
    def count(condition): map(select(condition)) | length;
    def unsure: .verdict == "inconclusive";
    (group_by(.planted)[] | .[0].planted as $planted
     | {$workload, metric: ({rss: "peak_rss"}[$planted] // $planted), verdict: "regressed"} as $row
     | (if $planted == "same" then count(.status != 0)
        else count(.status == 1 and any(.rows[]; . == $row)) end) as $alarms
     | (if $planted == "same" then $alarms == 0 else $alarms >= 0.9 * length end) as $met
     | "\($planted): \($alarms) alarms in \(length) runs; unresolved: "
       + "\(count(any(.rows[]; unsure))) runs, \(map(.rows[]) | count(unsure)) of "
       + "\(map(.rows[]) | length) rows; target \(if $met then "met" else "MISSED" end)"),
    (map(.load) | sort | "load average: \(first) to \(last), median \(.[length / 2 | floor])")' \
    trials.jsonl | tee rates.txt
! grep -q MISSED rates.txt
