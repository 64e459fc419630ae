#!/usr/bin/env bash
# Usage: tests/tools/gate_wall_rates.sh [BUILD_FOLDER [TRIALS [OPTION...]]]
# Gates commands whose wall time alone gets worse, which must fail, and harmless changes of commands
# that are hard to time, which must pass. Run it on a busy machine too: there a lost speed-up may
# not show, but nothing harmless may fail. Exits 1 if a gate is wrong.
set -euo pipefail
unset GITHUB_STEP_SUMMARY
build=$(realpath "${1:-build}") trials=${2:-10} options=("${@:3}") wrong=0
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir old new
cp "$build/tests/gate/awkward" old
cp "$build/tests/gate/awkward" new

# try TITLE STATUS OLD_AMOUNT NEW_AMOUNT COMMAND...
try() {
    local right=0 alarms=0 start=$SECONDS status
    echo "$3" >old/amount
    echo "$4" >new/amount
    for ((trial = 0; trial < trials; trial++)); do
        status=0
        LOCK=$PWD/lock "$build/bin/objbench" gate old new --threshold instructions=off \
            --threshold rss=off "${options[@]}" --out report -- "${@:5}" >log 2>&1 || status=$?
        right=$((right + (status == $2))) alarms=$((alarms + (status == 1)))
    done
    echo "| $1 | $right of $trials | $alarms | $(((SECONDS - start) / trials)) |"
    wrong=$((wrong + trials - right))
}

echo "| NEW | Right | Failed | Seconds a gate |"
echo "|---|--:|--:|--:|"
# shellcheck disable=SC2016
try "sleeps" 1 0 0.3 sh -c './awkward sleepers; sleep "$(cat amount)"'
try "serialises two threads" 1 0 1 ./awkward threads
try "is identical, with two threads" 0 0 0 ./awkward threads
try "is identical, and runs one copy at most" 0 0 0 ./awkward locked
try "has 200 idle threads" 0 0 200 ./awkward sleepers
((wrong == 0))
