#!/usr/bin/env bash
# Every process is counted, whoever waits for it, and none is left. Then screening.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
exec </dev/null
subject=$1

live() {
    expect_status 0 objbench live --arms glibc --rounds 1 --out out -- "$subject" "$@"
}
# expect_between FIGURE UNIT LOW HIGH
expect_between() {
    local value
    value=$(jq ".arms[0].real.$1.value / $2 | floor" out/live.json)
    ((value >= $3 && value < $4)) || fail "$1 is $value, not from $3 to $4"
}
expect_all_gone() {
    local pid
    while read -r pid; do
        [[ ! -e /proc/$pid ]] || fail "process $pid was left behind"
    done <pids
    rm pids
}

# The subject burns by its own CPU clock, so these hold on a machine of any speed.
live fork 3 burn 50
expect_between cpu_ns 1e6 150 200
expect_json out/live.json '.default == "glibc" and .runtime == "live_subject" and .warnings == []'
live daemon 0 daemon 0 touch 8 burn 150
expect_between cpu_ns 1e6 150 250
expect_between tree_end_pss_bytes 1048576 8 10
# The kernel keeps no account of children whose parent ignores SIGCHLD.
live ignore 17 fork 30 burn 5
expect_between cpu_ns 1e6 150 300
expect_text stdout 'CPU time is a lower bound'

# Pages that five processes share count once, and the others in each.
live touch 40 fork 4 log 0 sleep 300
expect_between tree_peak_pss_bytes 1048576 40 44
expect_between tree_end_pss_bytes 1048576 40 44
expect_json out/live.json '.arms[0].processes | length == 5 and all(.malloc == "libc.so.6")'
expect_text out/report.md 'By process'
expect_all_gone

live daemon 0 log 0 ignore 15 ignore 2 sleep 600000
expect_json out/live.json '.warnings[0] | contains("behind")'
expect_all_gone

# Nothing survives our sudden death, though it is stopped and in a session of its own.
objbench live --arms glibc --out killed -- sh -c '"$@"; sleep 600' sh "$subject" daemon 0 log 0 \
    sleep 600000 >stdout 2>stderr &
until [[ -s pids ]]; do
    kill -0 $! || fail "it ended early: $(cat stderr)"
    sleep 0.02
done
kill -STOP "$(cat pids)"
kill -KILL $!
timeout 60 tail --pid "$(cat pids)" -s 0.02 -f /dev/null || fail "a stopped daemon outlived objbench"
rm pids

# With the usual arms, a first round picks those that get fresh ones, and a cure is among them.
expect_status 0 objbench live --out out -- "$subject" log 0 burst 16
(($(wc -l <pids) <= 45)) || fail "the usual arms took $(wc -l <pids) runs"
expect_json out/live.json 'all(.arms[].name; contains("arena_max") | not) and any(.arms[]; .screened_out)
    and all(.arms[]; .rounds == if .screened_out then 1 else 7 end)'
# shellcheck disable=SC2016
expect_json out/live.json '[.recommendations[].arm] as $advised |
    any(.arms[]; IN(.name; $advised[]) and .ratio.tree_end_pss_bytes.value < 0.5)'
rm pids
objbench report out --out again >/dev/null
cmp out/live.json again/live.json
cmp out/report.md again/report.md
