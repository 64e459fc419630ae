#!/usr/bin/env bash
# Bad commands, arms that are not in force, programs that fail, and Ctrl-C.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_python
exec </dev/null
mkdir temporary
export TMPDIR=$PWD/temporary

refused() {
    local cause=$1
    shift
    expect_status 2 objbench live --out never --arms glibc "$@"
    expect_text stderr "$cause"
    [[ ! -e never && ! -e ran ]] || fail "a refused command went ahead"
}
program=("$PYTHON" -S -c 'open("ran", "w")')
refused 'needs a command'
refused 'no-such-python' -- no-such-python app.py
refused 'without starting a CPython' -- true
refused 'more than once' -- sh -c '"$@"; "$@"' sh "${program[@]}"
refused 'pymalloc_debug' -- "$PYTHON" -X dev -c 'open("ran", "w")'
refused 'no switch for freelist.int=400' --arms pymalloc:freelist.int=400 -- "${program[@]}"
refused 'without rebuilding CPython' --arms pymalloc:arena_size=256K -- "${program[@]}"
refused 'missing.trace' --trace missing.trace -- "${program[@]}"
if /usr/bin/python3 -c 'import sys; sys.exit(sys.version_info[:2] == (3, 14))' 2>/dev/null; then
    refused 'objbench was built for CPython 3.14' -- /usr/bin/python3 -c 'open("ran", "w")'
fi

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
expect_json out/results.json 'all(.rows[]; .arm != "glibc")'

ulimit -c 0
live 3 -- "$PYTHON" -S -c 'import os; "PYTHONMALLOC" in os.environ and os.abort()'
expect_only_glibc_failed 'killed by signal 6'

live 3 -- "$PYTHON" -S -c '1 / 0'
expect_text stderr 'ZeroDivisionError'
expect_text stderr 'add --exit-status 1'
[[ ! -e out/live.json ]] || fail "a program that never worked got a report"

live 3 -- "$PYTHON" -S -c 'import os; os.execv("/bin/true", ["true"])'
expect_text stderr 'left by exec'

live 3 --timeout 0.1 -- "$PYTHON" -S -c 'import time; time.sleep(60)'
expect_text stderr 'stopped after 0.1 s'

# The eighth run hangs, with a child, and both ignore Ctrl-C. Three rounds are finished by then.
cat >hang.py <<'PY'
import os, signal, time
with open("runs", "a") as runs:
    runs.write("x")
if os.path.getsize("runs") == 8:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if child := os.fork():
        with open("pids.new", "w") as pids:
            print(os.getpid(), child, file=pids)
        os.rename("pids.new", "pids")
    time.sleep(600)
PY
mkdir earlier
echo kept >earlier/results.json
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
    ! grep -qs '^State:.[RS]' "/proc/$pid/status" || fail "process $pid was left running"
done
expect_equal "$(cat earlier/results.json)" kept
expect_json earlier/incomplete-1/live.json '.complete == false and all(.arms[]; .rounds == 3)'
expect_equal "$(ls temporary)" ''
