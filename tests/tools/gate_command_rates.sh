#!/usr/bin/env bash
# Usage: tests/tools/gate_command_rates.sh [BUILD_FOLDER [OUT_FOLDER]]
# Measures how often a 3% limit on time catches a command that does 5% more work, and how often it
# raises an alarm on an identical one: with the gate, with hyperfine, and with Google Benchmark's
# repetitions, on the same pairs and in the same minutes. Exits 1 if the gate misses its target.
#   SAME_TRIALS, PLANTED_TRIALS  how many runs of each tool (40 and 10)
#   COMMAND_S                    about how long the command takes (0.2)
#   TOOLS                        which of "gate hyperfine gbench"
set -euo pipefail
export LC_ALL=C
unset GITHUB_STEP_SUMMARY
# shellcheck source=tests/gate/word_count.sh
source "$(dirname "$0")/../gate/word_count.sh"

objbench=$(realpath "${1:-build}")/bin/objbench
command_s=${COMMAND_S:-0.2}
read -ra tools <<<"${TOOLS:-gate hyperfine gbench}"
mkdir -p "${2:-results/gate-command-rates}"
cd "${2:-results/gate-command-rates}"

for side in old:20 same:20 slow:21; do
    mkdir -p "${side%:*}"
    "${CC:-cc}" -O2 -DWORK="${side#*:}" -o "${side%:*}/words" "$word_count_source"
    word_count_benchmark "${side%:*}/benchmark" "${side#*:}"
done
TIMEFORMAT=%U
times=$(jq -n "$command_s / $({ time old/words 100 >/dev/null; } 2>&1) * 100 | ceil")

# Neither peer gives a verdict of its own, so each gets two: the means differ by over 3%; and they do
# and a two-sided U test agrees at 5%, which is what Google Benchmark's compare.py reports.
# shellcheck disable=SC2016
judge='def mean: add / length;
    . as [$old, $new] | ($old | length) as $m | ($new | length) as $n
    | ([$new[] as $b | $old[] | if $b > . then 1 elif $b == . then 0.5 else 0 end] | add) as $u
    | (($new | mean) / ($old | mean) > 1.03) as $over
    | {"over 3%": $over, "over 3% and U test":
        ($over and ($u - $m * $n / 2 - 0.5) / ($m * $n * ($m + $n + 1) / 12 | sqrt) > 1.96)}'

# Each prints its alarms, by rule, for the side that it is given.
try_gate() {
    local status=0
    "$objbench" gate old "$1" --threshold time=3 --threshold instructions=off --threshold rss=off \
        --threshold wall_time=off --out trial -- ./words "$times" >trial.log 2>&1 || status=$?
    ((status <= 1 || status == 4)) || { cat trial.log >&2 && exit 2; }
    # No verdict is wrong of either side.
    jq -cn --arg new "$1" "{\"--threshold time=3\": ($status == 1 or ($status == 4 and \$new == \"same\"))}"
}

try_hyperfine() {
    hyperfine --shell=none --runs 10 --export-json hyperfine.json "old/words $times" \
        "$1/words $times" >trial.log 2>&1
    jq -c "[.results[].times] | $judge" hyperfine.json
}

try_gbench() {
    for side in old "$1"; do
        "$side/benchmark" --benchmark_filter=words --benchmark_repetitions=10 \
            --benchmark_min_time="$(jq -n "$command_s / 1.4")" --benchmark_out="$side.json" \
            >trial.log 2>&1
    done
    # One of its aggregates is a bare NaN.
    sed 's/-\?NaN/null/' old.json "$1.json" |
        jq -cs "map([.benchmarks[] | select(.run_type == \"iteration\").cpu_time]) | $judge"
}

trial() {
    for tool in "${tools[@]}"; do
        local start=$EPOCHREALTIME alarms
        alarms=$("try_$tool" "$1")
        jq -c --arg tool "$tool" --arg new "$1" "to_entries[]
            | {\$tool, \$new, rule: .key, alarm: .value, seconds: ($EPOCHREALTIME - $start)}" \
            <<<"$alarms" >>trials.jsonl
    done
}

rm -f trials.jsonl
for ((number = 0; number < ${SAME_TRIALS:-40} || number < ${PLANTED_TRIALS:-10}; number++)); do
    if ((number < ${PLANTED_TRIALS:-10})); then trial slow; fi
    if ((number < ${SAME_TRIALS:-40})); then trial same; fi
done

jq -rs 'def rate($new): map(select(.new == $new)) | "\(map(select(.alarm)) | length) of \(length)";
    def tenths: . * 10 | round / 10;
    "| Tool | Rule | 5% slower: caught | Identical: alarms | Seconds a run: median, most |",
    "|---|---|--:|--:|--:|",
    (group_by([.tool, .rule])[] | (map(.seconds) | sort) as $s
     | "| \(.[0].tool) | \(.[0].rule) | \(rate("slow")) | \(rate("same")) | "
       + "\($s[$s | length / 2 | floor] | tenths), \($s[-1] | tenths) |")' trials.jsonl | tee rates.md
echo "load average: $(cut -d' ' -f1-3 /proc/loadavg)"
jq -es 'all(.[] | select(.tool == "gate"); .alarm == (.new == "slow") and .seconds <= 60)' \
    trials.jsonl >/dev/null
