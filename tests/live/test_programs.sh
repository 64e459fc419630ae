#!/usr/bin/env bash
# The ways in which people start programs, feed them and end them.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_python
exec </dev/null

# Three runs: the untimed one, and one under each arm.
live() {
    rm -f log
    expect_status 0 objbench live --arms glibc --rounds 1 --out out "$@"
}
expect_logged() {
    expect_equal "$(cat log)" "$1"$'\n'"$1"$'\n'"$1"
}

cat >count.py <<'PY'
import sys
size = len(sys.stdin.buffer.read(400000))
print(size, *sys.argv[1:], file=open("log", "a"))
print("to stdout")
print("to stderr", file=sys.stderr)
PY
head -c 300000 /dev/zero >input
live -- "$PYTHON" -S count.py --rounds 'two words' <input
expect_logged '300000 --rounds two words'
expect_equal "$(cat out/program.stdout out/program.stderr)" $'to stdout\nto stderr'
expect_no_text stdout 'to stdout'
live -- "$PYTHON" -S count.py < <(cat input)
expect_logged 300000
live -- "$PYTHON" -S count.py < <(yes)
expect_logged 400000

# A pipe that stays open and silent holds up no program that ignores it.
mkfifo silent
live -- "$PYTHON" -S -c pass 0<>silent

"$PYTHON" -m venv --without-pip 'my venv'
echo 'import sys; print(sys.prefix != sys.base_prefix, file=open("log", "a"))' \
    >'my venv/lib/python3.14/site-packages/only_here.py'
printf '#!/bin/sh\n"my venv/bin/python" -m only_here\nexit $?\n' >wrapper
chmod +x wrapper
live -- ./wrapper
expect_logged True

# The peak is the program's own however it leaves, and though the memory is gone by then.
for ending in 'sys.exit(4)' 'os._exit(4)' 'import ctypes; ctypes.CDLL(None).exit(4)'; do
    live --exit-status 4 -- "$PYTHON" -S -c "import os, sys; x = b'x' * (32 << 20); del x; $ending"
    expect_json out/live.json 'all(.arms[].real; .peak_rss_bytes.value > 31 * 1048576 and
        .peak_rss_bytes.value < 36 * 1048576 and .after_free_rss_bytes.value < 4 * 1048576)'
done

# A forked child's memory is the tree's, and not its parent's.
live -- "$PYTHON" -S -c "
import os, time
if os.fork() == 0:
    x = b'x' * (64 << 20)
    time.sleep(0.1)
    os._exit(0)
os.wait()"
expect_json out/live.json 'all(.arms[].real; .process_peak_rss_bytes.value < 32 * 1048576 and
    .tree_peak_pss_bytes.value > 60 * 1048576 and .tree_end_pss_bytes.value < 32 * 1048576)'

# Several interpreters, exec, and death by a signal.
live -- sh -c '"$@"; "$@"' sh "$PYTHON" -S -c pass
expect_json out/live.json '.default == "pymalloc" and (.arms[1].processes | length) == 3'
live -- "$PYTHON" -S -c 'import os; sum(range(2000000)); os.execv("/bin/true", ["true"])'
expect_json out/live.json '.default == "pymalloc" and .arms[1].real.cpu_ns.value > 0'
live --exit-status 137 -- "$PYTHON" -S -c "
import os, time
x = b'x' * (32 << 20)
time.sleep(0.1)
os.kill(os.getpid(), 9)"
expect_json out/live.json 'all(.arms[].real; .tree_end_pss_bytes.value > 30 * 1048576)'

# Other interpreters get the arms that apply to them, with no plug-in.
# shellcheck source=tests/support/releases.sh
source "$SOURCE_DIR/tests/support/releases.sh"
for release in "${releases[@]}"; do
    need_release "$release"
    live --arms glibc,cpython-mimalloc -- "$python" -S -c "x = b'x' * (16 << 20)"
    case $release in
    3.12) wanted='["pymalloc", "glibc"]' ;;
    *t) wanted='["glibc"]' ;;
    *) wanted='["pymalloc", "glibc", "cpython-mimalloc"]' ;;
    esac
    expect_json out/live.json "(.runtime | startswith(\"CPython ${release%t}\")) and
        [.arms[] | select(.real.after_free_rss_bytes.value > 16e6).name] == $wanted"
done

# Waiting is wall time and not CPU time, and the timeline follows the interpreter under a wrapper.
live -- sh -c '"$@"; exit' sh "$PYTHON" -S -c "import time; x = b'x' * (16 << 20); time.sleep(0.3)"
expect_json out/live.json 'all(.arms[].real; .wall_ns.value - .cpu_ns.value > 2.5e8)'
expect_json out/results.json 'all(.rows[]; [.timeline | .. | numbers] | max > 16 * 1048576)'
