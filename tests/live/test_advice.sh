#!/usr/bin/env bash
# What is advised, what never is, and what is said when the arms could not reach the memory.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=tests/support/releases.sh
source "$SOURCE_DIR/tests/support/releases.sh"
need_python
exec </dev/null

live() {
    expect_status 0 objbench live --out out "$@"
}
expect_not_advised() {
    expect_json out/live.json ".recommendations == [] and (.arms[1].not_advised | contains(\"$1\"))"
}

# Building a large heap, and freeing it at exit, is mostly collecting.
cat >heap.py <<'PY'
with open("runs", "a") as runs:
    runs.write("x")
class Node:
    def __init__(self):
        self.children = [[], []]
heap = [Node() for _ in range(40_000)]
PY
live -- "$PYTHON" -S heap.py
(($(wc -c <runs) <= 45)) || fail "the usual arms took $(wc -c <runs) runs"
expect_json out/live.json '.recommendations[0] | .goal == "speed" and .ratio.value < 0.8 and
    (.python | contains("atexit.register(gc.freeze)")) and (.side_effects | contains("finalisers"))'
expect_text stdout 'at the top of the main script'
expect_narrow_tables
cp out/results.json heap.json

# Large buffers wait in dead cycles. A higher threshold would multiply them, and is not even tried.
cat >cycles.py <<'PY'
for _ in range(2500):
    cycle = [b"x" * 20_000]
    cycle.append(cycle)
PY
live --rounds 3 -- "$PYTHON" -S cycles.py
expect_json out/live.json 'any(.recommendations[]; .python == "import gc; gc.set_threshold(50)" and
    .goal == "memory" and .ratio.value < 0.4) and all(.arms[]; .real == null or (.name | test("100000") | not))'
live --rounds 1 --arms pymalloc:gc.threshold=0 -- "$PYTHON" -S cycles.py
expect_not_advised 'without bound'
live --rounds 1 --arms pymalloc:gc.threshold=1000000 -- "$PYTHON" -S cycles.py
expect_not_advised 'still piling up'
live --rounds 1 --arms pymalloc:gc.threshold=20000 -- "$PYTHON" -S -c '
heap = [[] for _ in range(101_000)]
for _ in range(15_000):
    cycle = []
    cycle.append(cycle)'
expect_not_advised 'still piling up'

# Without a reading of memory nothing is free.
jq 'del(.rows[].metrics | .tree_peak_pss_bytes, .tree_mean_pss_bytes, .tree_end_pss_bytes)' \
    heap.json >unread.json
expect_status 0 objbench report unread.json
expect_text stdout 'At an unknown cost in memory'
expect_no_text stdout 'no cost'
# Nor is a little garbage known to be small.
expect_status 0 without_ptrace objbench live --out out --rounds 1 \
    --arms pymalloc:gc.threshold=1000000 -- "$PYTHON" -S -c '
import ctypes, time
PR_SET_DUMPABLE = 4
ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
exec(open("cycles.py").read())
time.sleep(0.1)'
expect_text stdout 'Memory is left out'
expect_not_advised 'still piling up'

# Only a collection at exit closes this file.
live --rounds 1 --arms pymalloc:gc.freeze=exit -- "$PYTHON" -S -c '
import os
class Log:
    def __del__(self, write=os.write, file=os.open("log", os.O_WRONLY | os.O_CREAT)):
        write(file, b"the end")
log = Log()'
expect_not_advised 'finalisers write at exit'

# A server is not credited with its shutdown, which here is quick only under the arm.
cat >server.py <<'PY'
import os, signal, sys, time
def stop(*_):
    while "QUICK" not in os.environ and time.process_time() < 0.25:
        pass
    sys.exit()
signal.signal(signal.SIGTERM, stop)
while time.process_time() < 0.05:
    pass
os.mkdir("ready")
signal.pause()
PY
live --rounds 3 --arms pymalloc:env.QUICK=1 --ready 'rmdir ready' --duration 0.01 -- "$PYTHON" -S server.py
expect_json out/live.json '.arms[1].ratio | .cpu_ns.value < 0.5 and .serving_cpu_ns.value > 0.8'
expect_json out/live.json 'all(.recommendations[]; .ratio.value > 0.8)'

live --rounds 3 --arms glibc -- "$PYTHON" -S -c '
import os
print("error: cannot go on" if "PYTHONMALLOC" in os.environ else len(b"x" * (32 << 20)))'
expect_not_advised 'printed something else'

live --rounds 3 --arms pymalloc:top_pad=128K -- "$PYTHON" -S -c '
import mmap, time
with mmap.mmap(-1, 48 << 20) as own:
    own[::4096] = bytes(12288)
    time.sleep(0.1)'
expect_json out/live.json '.verdict != "keep the default" and
    (.own_memory | map([(.name | startswith("mmap.")), .bytes == 48 * 1048576, .is_reached])) == [[true, true, false]]'
expect_text stdout 'Not reached'

live --rounds 1 --arms pymalloc --exit-status 137 -- "$PYTHON" -S -c '
import gc, mmap, os, time
own = mmap.mmap(-1, 48 << 20)
own[::4096] = bytes(12288)
time.sleep(0.2)
gc.collect()
os.kill(os.getpid(), 9)'
expect_json out/live.json '.own_memory[0].bytes > 40e6'

# Nor does an arm reach what comes straight from the kernel. Its own heap is no such memory.
live --rounds 1 --arms pymalloc -- "$PYTHON" -S -c '
import ctypes
grow = ctypes.CDLL(None).sbrk
grow.restype = ctypes.c_void_p
own = b"x" * (40 << 20)
ctypes.memset(grow(48 << 20), 1, 48 << 20)'
expect_json out/live.json '.own_memory | length == 1 and (.[0].bytes / 1048576 | . > 44 and . < 52)'
live --rounds 1 --arms pymalloc -- "$PYTHON" -S -c 'heap = [str(i) for i in range(800_000)]'
expect_json out/live.json '.own_memory == []'

# The budget leaves room for a few arms at most, and that is said.
live --budget 2 -- sh -c 'echo >>budgeted; sleep 0.2'
(($(wc -l <budgeted) <= 10)) || fail "$(wc -l <budgeted) runs of 0.2 s in a budget of 2 s"
expect_json out/live.json '.verdict != "keep the default"'
expect_text stdout 'left too little time'
live --budget 0.01 -- sleep 0.05
expect_json out/live.json '.verdict == "unknown"'

# A command that had a secret taken out cannot be pasted.
live --rounds 3 --arms glibc -- "$PYTHON" -S -c \
    'import os; x = b"x" * ((1 if "PYTHONMALLOC" in os.environ else 32) << 20)' --token=swordfish99
expect_text stdout 'Put this before your command'
! grep -rq swordfish99 out stdout || fail "a credential was stored"

need_release tools
live --rounds 1 -- "$python" -c '
import pyarrow
columns = [pyarrow.repeat(n, 1_000_000) for n in range(10)]
del columns'
expect_json out/live.json '.own_memory | map([.name, .is_reached]) == [["pyarrow", true]]'
expect_json out/live.json '[.arms[] | select(.environment // "" | test("^(ARROW_DEFAULT_MEMORY_POOL|MIMALLOC_PURGE_DELAY)=")).ratio.tree_end_pss_bytes.value] | length == 2 and max < 0.7'
