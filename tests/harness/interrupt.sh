#!/usr/bin/env bash
# Ctrl-C keeps finished samples and earlier runs, and leaves no child.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

expect_status 0 objbench run --arms glibc --workloads check/empty "${brief[@]}"
first=$(readlink results/latest)
cp -r "results/$first" before

# The second round's first process notes its number and never ends.
copy_objbench
# shellcheck disable=SC2016
wrap_runner glibc '[[ $2 == time ]] && echo >>started && (($(wc -l <started) == 3)) &&
    echo $$ >stuck.tmp && mv stuck.tmp stuck && exec sleep 600
exec "$real" "$@"'

is_running() {
    [[ -e /proc/$1 ]] && ! grep -qs '^State:.*Z' "/proc/$1/status"
}

for signal in INT TERM KILL; do
    rm -f started stuck
    copy/bin/objbench run --arms glibc --workloads check/empty --measure time --timing plain \
        >stdout 2>stderr &
    until [[ -e stuck ]]; do
        is_running $! || fail "objbench ended early: $(cat stderr)"
        sleep 0.05
    done
    kill -"$signal" $!
    status=0
    wait $! || status=$?
    for _ in {1..100}; do is_running "$(cat stuck)" && sleep 0.05; done
    ! is_running "$(cat stuck)" || fail "SIG$signal left a runner"
    if [[ $signal != KILL ]]; then
        expect_equal "$status" 3
        folder=$(sed -n 's|^Report: \(.*\)/report.html|\1|p' stdout)
        expect_true "$(cell "$folder" check/empty glibc ns_per_op) > 0"
        expect_json "$folder/results.json" '.complete == false'
    fi
    expect_equal "$(readlink results/latest)" "$first"
    diff -r before "results/$first" || fail "the earlier run changed"
done
