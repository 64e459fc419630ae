#!/usr/bin/env bash
# objbench_arenas.so puts the arena policy under an unmodified CPython, and under nothing else.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_python

cp "$BUILD_DIR/libexec/objbench/objbench_arenas.so" .
cat >program.py <<'PYTHON'
import ctypes, json, os, subprocess, sys, time

def resident_mib():
    with open("/proc/self/statm") as statm:
        return int(statm.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20

def churn(count):
    return sum(len(row) for row in [(i, i, i) for i in range(count)])

def recurse(depth):
    return depth and recurse(depth - 1)

before = resident_mib()
assert churn(400_000) == 1_200_000
kept = resident_mib() - before
time.sleep(float(sys.argv[1]))
recurse(500)
settled = resident_mib() - before
served = ctypes.CDLL(None).objbench_arenas_served()
sys._debugmallocstats()

if os.fork() == 0:
    os._exit(churn(50_000) != 150_000)
assert os.wait()[1] == 0
assert subprocess.check_output(["sh", "-c", "echo fine"], stderr=subprocess.STDOUT) == b"fine\n"
print(json.dumps({"kept": kept, "settled": settled, "served": served}))
PYTHON

# under SETTINGS COMMAND...
under() {
    PYTHONMALLOC=pymalloc OBJBENCH_ARENAS=$1 LD_PRELOAD=./objbench_arenas.so "${@:2}"
}

expect_status 0 under "" "$PYTHON" program.py 0
expect_json stdout '.kept < 15'
# By the interpreter's own count, every arena came from us, the first included.
expect_json stdout ".served == $(sed -n 's/^# arenas allocated total *= *//p' stderr)"

expect_status 0 under keep_arenas=all:arena_source=region "$PYTHON" program.py 0
expect_json stdout '.kept > 35 and .settled > 35'
expect_status 0 under keep_arenas=all:keep_ms=100 "$PYTHON" program.py 0.2
expect_json stdout '.settled < 15'
expect_status 0 under tuned:keep_arenas=all "$PYTHON" program.py 0
expect_json stdout '.kept > 35'

# The preset leaves a worker's first arenas, and a process without huge pages, on small ones. The
# kernel may not make huge what a parent shares with its workers.
cat >worker.py <<'PYTHON'
import json, os, re

def huge_mib_gained():
    def now():
        with open("/proc/self/smaps_rollup") as sums:
            return int(re.search(r"AnonHugePages: +(\d+)", sums.read())[1]) >> 10
    before = now()
    held.append([(i, i) for i in range(200_000)])
    return now() - before

held = []
huge_mib_gained()
if os.fork() == 0:
    with open("/proc/self/smaps") as mappings:
        collapsible = len(re.findall(r"VmFlags:.* hg", mappings.read()))
    print(json.dumps({"worker": huge_mib_gained(), "collapsible": collapsible}), flush=True)
    os._exit(0)
os.wait()
PYTHON
expect_status 0 under tuned "$PYTHON" worker.py
expect_json stdout '.collapsible == 0'
grep -qF '[always]' /sys/kernel/mm/transparent_hugepage/enabled || expect_json stdout '.worker <= 0'
without_huge_pages='import ctypes, os, sys
PR_SET_THP_DISABLE = 41
assert ctypes.CDLL(None).prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0
os.execv(sys.executable, [sys.executable, "program.py", "0"])'
expect_status 0 under tuned "$PYTHON" -c "$without_huge_pages"
expect_json stdout '.kept < 15'

for settings in tuned keep_arenas=2:arena_source=malloc; do
    expect_status 0 under $settings "$PYTHON" -c 'from concurrent import interpreters
other = interpreters.create()
other.exec("pairs = {(i, i) for i in range(50000)}")
other.close()'
done

for settings in arena_size=2M purge_pools_ms=0 keep_arenas=many tune; do
    expect_status 2 under $settings "$PYTHON" -c pass
    expect_text stderr "${settings%%=*}"
    expect_status 0 under $settings env true
done
