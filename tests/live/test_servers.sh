#!/usr/bin/env bash
# Servers under a load, on a Unix socket, and the ways in which they fail.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
exec </dev/null
cp "$1" subject

live() {
    rm -rf out
    expect_status "$1" objbench live --arms glibc:arena_max=1 --rounds 1 --out out \
        --ready './subject request 0' "${@:2}"
}

# The load takes CPU time and memory, and sees no arm. The server ends with what it was sent.
cat >'my load' <<'SH'
#!/bin/sh
echo "[$GLIBC_TUNABLES$LD_PRELOAD]" >>loaded
./subject touch 64 burn 300 request 16
SH
chmod +x 'my load'
live 0 --load "'./my load'" -- ./subject log 0 fork 1 log 0 serve 0
expect_equal "$(uniq -c loaded | xargs)" '3 []'
expect_json out/live.json 'all(.arms[].real; .cpu_ns.value < 3e8 and .load_wall_ns.value >= 3e8 and
    ([.tree_peak_pss_bytes, .tree_end_pss_bytes] | all(.value / 1048576 | . >= 16 and . < 20)))'
mv out loaded-run

# One that forks into the background, and obeys only another signal.
live 0 --duration 0.1 --stop-signal sigint -- ./subject ignore 15 daemon 0 log 0 serve 0
expect_json out/live.json 'all(.arms[].real; .tree_end_pss_bytes.value > 0)'

live 0 --load './subject request 1' -- ./subject log 0 fork 1 log 0 serve 0
expect_status 4 objbench compare loaded-run/results.json out/results.json
expect_text stdout 'loads differ'

live 3 --duration 0.1 --grace 0.1 -- ./subject log 0 ignore 15 serve 0
expect_text stderr 'ignored SIGTERM'
live 3 --duration 0.1 --timeout 0.3 -- ./subject log 0 sleep 600000
expect_text stderr 'was never ready'
live 3 --duration 0.1 -- sh -c 'echo address in use; exit 9'
expect_text stderr 'exited with status 9 before it was ready'
expect_text stderr 'address in use'
live 3 --load "sh -c 'echo no route; exit 4'" -- ./subject log 0 serve 0
expect_text stderr '--load command exited with status 4 (no route)'

# The fourth run crashes the server, and the round before it is kept.
cat >load <<'SH'
#!/bin/sh
echo >>runs
[ "$(wc -l <runs)" -lt 4 ] || { ./subject request -1; sleep 600; }
SH
chmod +x load
live 3 --rounds 2 --load ./load -- ./subject log 0 serve 0
expect_text stderr 'exited with status 7 under load'
expect_text stderr 'asked to crash'
expect_json out/live.json '.complete == false and .arms[0].rounds == 1'

while read -r pid; do
    [[ ! -e /proc/$pid ]] || fail "process $pid was left behind"
done <pids
