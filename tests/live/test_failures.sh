#!/usr/bin/env bash
# Bad commands, arms that are not in force, programs that fail, and Ctrl-C.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_python
exec </dev/null
mkdir temporary
export TMPDIR=$PWD/temporary

refuse() {
    refused "$1" objbench live --out never --arms glibc "${@:2}"
}
program=("$PYTHON" -S -c 'open("ran", "w")')
refuse 'needs a command'
refuse 'no-such-python' -- no-such-python app.py
refuse 'statically linked' -- "$1" touch 1
cp /bin/true setuid
chmod u+s setuid
refuse 'is setuid' -- ./setuid
refuse 'no switch for freelist.int=400' --arms pymalloc:freelist.int=400 -- "${program[@]}"
refuse 'missing.trace' --trace missing.trace -- "${program[@]}"
refuse 'needs --load or --duration' --ready true -- "${program[@]}"
refuse 'without a shell' --load 'true && true' -- "${program[@]}"
refuse 'is not a command' --load "true 'open" -- "${program[@]}"
refuse "no executable 'no-such-load'" --load no-such-load -- "${program[@]}"
refuse 'is no signal' --duration 1 --stop-signal HALT -- "${program[@]}"
refuse 'copies at once' --duration 1 --interleave -- "${program[@]}"
[[ ! -e ran ]] || fail "a refused command went ahead"

# These show only in the first run.
refuse_late() {
    refused "$1" objbench live --out late --arms glibc "${@:2}"
    expect_equal "$(ls late)" ''
}
refuse_late 'pymalloc_debug' -- "$PYTHON" -S -X dev -c pass
refuse_late 'without rebuilding CPython' --arms pymalloc:arena_size=256K -- "${program[@]}"
refuse_late 'the command itself sets MALLOC_ARENA_MAX=1' -- env MALLOC_ARENA_MAX=1 "$2" burn 50
refuse_late 'statically linked' -- env "$1" burn 200
refuse_late 'without LD_PRELOAD' -- env -i "$2" burn 200

live() {
    local status=$1
    shift
    rm -rf out
    expect_status "$status" objbench live --arms glibc,pymalloc-nofreelist --rounds 1 --out out "$@"
}
expect_only_glibc_failed() {
    expect_json out/live.json '.arms | map(has("real")) == [true, false, true]'
    expect_json out/live.json ".arms[1].error | contains(\"$1\")"
}

live 3 -- "$PYTHON" -I -S -c pass
expect_only_glibc_failed 'ignores PYTHONMALLOC'
expect_json out/results.json 'all(.rows[] | select(.arm == "glibc"); (.metrics | length) == 0)'

ulimit -c 0
live 3 -- "$PYTHON" -S -c 'import os; "PYTHONMALLOC" in os.environ and os.abort()'
expect_only_glibc_failed 'killed by signal 6'

live 3 -- "$PYTHON" -S -c '1 / 0'
expect_text stderr 'ZeroDivisionError'
expect_text stderr 'add --exit-status 1'
[[ ! -e out/live.json ]] || fail "a program that never worked got a report"

# shellcheck disable=SC2016
live 3 -- sh -c 'kill $$'
expect_text stderr 'add --exit-status 143'

live 3 --timeout 0.1 -- "$PYTHON" -S -c 'import time; time.sleep(60)'
expect_text stderr 'stopped after 0.1 s'

# The eighth run hangs, with a child, and both ignore Ctrl-C. Three rounds are finished by then.
cat >hang.py <<'PY'
import os, signal, time
with open("runs", "a") as runs:
    runs.write("x")
if os.path.getsize("runs") == 8:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if not (child := os.fork()):
        os.setsid()
    else:
        with open("pids.new", "w") as pids:
            print(os.getpid(), child, file=pids)
        os.rename("pids.new", "pids")
    time.sleep(600)
PY
expect_status 0 objbench live --arms glibc --rounds 1 --out earlier -- true
cp earlier/results.json kept
objbench live --arms glibc --out earlier -- "$PYTHON" -S hang.py >stdout 2>stderr &
while [[ ! -e pids ]]; do
    kill -0 $! || fail "it ended early: $(cat stderr)"
    sleep 0.05
done
kill -INT $!
status=0
wait $! || status=$?
expect_equal "$status" 3
read -ra started <pids
for pid in "${started[@]}"; do
    [[ ! -e /proc/$pid ]] || fail "process $pid was left running"
done
cmp earlier/results.json kept
expect_json earlier/incomplete-1/live.json '.complete == false and all(.arms[]; .rounds == 3)'
expect_equal "$(ls temporary)" ''
