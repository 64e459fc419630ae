#!/usr/bin/env bash
# Usage: awkward.sh AWKWARD
# Commands that wait, give up, resent their copies or being stopped, fork or exec.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=tests/gate/verdicts.sh
source "$SOURCE_DIR/tests/gate/verdicts.sh"
mkdir old new
cp "$1" old/awkward
cp "$1" new/awkward
# gate STATUS OLD_AMOUNT NEW_AMOUNT ARGUMENT...
gate() {
    echo "$2" >old/amount
    echo "$3" >new/amount
    expect_status "$1" objbench gate old new --out report --rounds 3 --budget 0 --threshold rss=off \
        --threshold instructions=off --threshold time=100000 --threshold wall_time=off "${@:4}"
}
timed() { expect_json report/old.json ".context.timing == \"$1\""; }

# shellcheck disable=SC2016
gate 1 0.01 0.5 --threshold wall_time=10 -- sh -c 'sleep "$(cat amount)"'
expect_verdict report command wall_time regressed
expect_json report/verdicts.json '.rows[] | select(.metric == "wall_time") | has("control_change")'

# Doing less is a gain only with much the same output.
# shellcheck disable=SC2016
job='./awkward spin; date +%N; if [ "$(cat amount)" = 0 ]; then echo "no input"; else echo "all done"; fi'
gate 4 200000000 0 -- sh -c "$job"
expect_text stdout "may not have done the work"
expect_no_text stdout improved
gate 0 200000000 1 -- sh -c "$job"

gate 0 0 0 -- ./awkward sleepers
timed turns
gate 0 0 200 -- ./awkward sleepers
timed plain
expect_text stdout "wakes its sleeping threads"
gate 0 0 0 -- ./awkward epoll
timed plain
gate 0 0 0 -- ./awkward stopper
expect_text stdout "stops processes of its own"
LOCK=$PWD/lock gate 0 0 0 -- ./awkward locked
expect_text stdout "much less work beside its copies"

gate 4 20000000 30000000 -- ./awkward children
expect_verdict report command time missing

# A step is a fixed number of instructions, so the counts are in the ratio of all steps.
counted() {
    gate 1 "$2" "$3" --threshold time=off --threshold instructions=1 -- ./awkward "$1"
    expect_json report/verdicts.json \
        ".rows[] | select(.metric == \"instructions\") | .new / .old / $4 | . > 0.98 and . < 1.02"
    expect_json report/control.json '[.. | objects | select(has("instructions"))] != []'
}
counted exec 10000000 20000000 2
counted children 1000000 3000000 2
