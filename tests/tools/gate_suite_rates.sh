#!/usr/bin/env bash
# Usage: tests/tools/gate_suite_rates.sh [BUILD_FOLDER [OUT_FOLDER]]
# Measures how often `--threshold time=5` fails a suite in which one benchmark of ten does 10% more
# work, and passes an identical one. Exits 1 unless every gate is right and ends within two minutes.
#   SAME_TRIALS, PLANTED_TRIALS  how many gates for each tool (20 and 10)
#   TOOLS                        which of "pytest pyperf gbench"
set -euo pipefail
export LC_ALL=C
unset GITHUB_STEP_SUMMARY
# shellcheck source=tests/gate/suites.sh
source "$(dirname "$0")/../gate/suites.sh"

build=$(realpath "${1:-build}")
read -ra tools <<<"${TOOLS:-pytest pyperf gbench}"
mkdir -p "${2:-results/gate-suite-rates}"
cd "${2:-results/gate-suite-rates}"
rm -f trials.jsonl

# trial TOOL NEW
trial() {
    local start=$EPOCHREALTIME status=0 command
    case $1 in
    pytest) command=("$build/pythons/tools/bin/python3" -m pytest) ;;
    pyperf) command=("$build/pythons/pyperf/bin/python" bench.py) ;;
    gbench) command=(./run) ;;
    esac
    PYTHONPATH=$PWD/$1/$2/src "$build/bin/objbench" gate "$1/old" "$1/$2" --threshold time=5 \
        --out trial -- "${command[@]}" >trial.log 2>&1 || status=$?
    ((status <= 1 || status == 4)) || { cat trial.log >&2 && exit 2; }
    jq -c --arg tool "$1" --arg new "$2" '[.rows[] | select(.verdict == "regressed").workload] as $hit
        | {$tool, $new, seconds: '"($EPOCHREALTIME - $start)"', status: '"$status"', $hit,
           unresolved: [.rows[] | select(.verdict == "inconclusive").metric]}
        | .right = if $new == "same" then .status == 0
                   else $hit != [] and all($hit[]; test("[/[]1]?$")) end' \
        trial/verdicts.json >>trials.jsonl
}

for tool in "${tools[@]}"; do
    for side in old:100 same:100 slow:110; do
        "write_$tool" "$tool/${side%:*}" 10 "${side#*:}"
    done
    for ((number = 0; number < ${SAME_TRIALS:-20} || number < ${PLANTED_TRIALS:-10}; number++)); do
        if ((number < ${PLANTED_TRIALS:-10})); then trial "$tool" slow; fi
        if ((number < ${SAME_TRIALS:-20})); then trial "$tool" same; fi
    done
done

jq -rs 'def rate($new): map(select(.new == $new)) | "\(map(select(.right)) | length) of \(length)";
    "| Tool | 10% slower: failed | Identical: passed | With gaps | Seconds a gate: median, most |",
    "|---|--:|--:|--:|--:|",
    (group_by(.tool)[] | (map(.seconds | round) | sort) as $s
     | "| \(.[0].tool) | \(rate("slow")) | \(rate("same")) | \(map(select(.unresolved != [])) | length) "
       + "| \($s[$s | length / 2 | floor]), \($s[-1]) |")' trials.jsonl | tee rates.md
echo "load average: $(cut -d' ' -f1-3 /proc/loadavg)"
jq -es 'all(.[]; .right and .seconds <= 120)' trials.jsonl >/dev/null
