#!/usr/bin/env bash
# Every way to start a program, and to use threads and processes, leaves a whole trace.
# shellcheck source=helpers.sh
source "$SOURCE_DIR/tests/trace/helpers.sh"

# A script: its arguments, input, output and environment are as without the recorder.
cat >app.py <<END
$marker
mark(20000)
print(sys.argv[1:], input(), sorted(set(os.environ) - {"_"}), os.getenv("LD_PRELOAD"))
print(sorted(os.listdir("/proc/self/fd")))
print("to stderr", file=sys.stderr)
END
"$PYTHON" app.py -o 'a b' --help <<<typed >wanted 2>/dev/null
umask 000
expect_status 0 objbench record -o app.trace -- "$PYTHON" app.py -o 'a b' --help <<<typed
expect_equal "$(<stdout)" "$(<wanted)"
expect_text stderr "to stderr"
expect_no_text stderr "holds the program's data"
expect_equal "$(stat -c %a app.trace)" 600
expect_markers 20000

# A module, in a virtual environment, behind a shell script. The old trace's mode is not kept.
chmod 644 app.trace
"$PYTHON" -m venv --without-pip 'my env'
echo "${marker}mark(21000)" >'my env/lib/python3.14/site-packages/only_here.py'
printf '#!/bin/sh\nexec "my env/bin/python" -m only_here\n' >launcher
chmod +x launcher
expect_status 0 objbench record -o app.trace -- ./launcher
expect_equal "$(stat -c %a app.trace)" 600
expect_markers 21000

# Threads. zlib allocates without the GIL.
record 0 '
import threading, zlib
sys.setswitchinterval(1e-5)
def work():
    for _ in range(50):
        zlib.compress(bytes(9000))
        mark(200)
threads = [threading.Thread(target=work) for _ in range(4)]
for thread in threads: thread.start()'
expect_markers 40000

# Children are not recorded, and do not disturb their parent's trace.
record 0 '
import subprocess
mark(10000)
if os.fork() == 0:
    mark(50000)
    sys.exit(7)
print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
subprocess.run([sys.executable, "-S", "-c", sys.orig_argv[-1].split("import subp")[0] + "mark(999)"], check=True)
mark(12000)'
expect_equal "$(<stdout)" 7
expect_markers 22000

# Values are stored only if the user asks.
check_private=("$PYTHON" -B "$SOURCE_DIR/workloads/trace/recordings/check_private.py" app.trace)
hash_folder='mark(20000); hash((os.getcwd(), 1))'
record 0 "$hash_folder" --values
expect_text stderr "holds the program's data"
expect_status 1 "${check_private[@]}"
record 0 "$hash_folder" --no-paths
expect_no_text stderr "holds the program's data"
expect_status 0 "${check_private[@]}"
expect_markers 20000
expect_json summary.json '.has_values == false and .events.hashes + .events.comparisons == 0'
refused "--values" objbench run --trace app.trace --arms pymalloc:str_hash=fnv --out hashes
refused "--values" objbench sweep tuple_hash --trace app.trace --out hashes
expect_status 0 objbench record -o app.trace --values --no-paths -- "$PYTHON" -S -P -c \
    "import os; hash((os.getcwd(), 1))"
expect_status 0 "${check_private[@]}"

# Nor does a secret get there, or onto the terminal, from the command line or the environment.
cat >login.py <<'PY'
import os, sys
known = {(word, 1) for word in (sys.argv[1][8:], os.environ["API_KEY"], input())}
if os.fork() == 0:
    hash((input.__name__, sys.argv[1]))
    os._exit(0)
os.wait()
PY
count_secrets() {
    "$PYTHON" -c '
import glob
from compression import zstd
found = 0
for data in (open(name, "rb").read() for name in glob.glob("login*.trace")):
    found += any(data[16:32])
    at = 40
    while at < len(data):
        end = at + 40 + int.from_bytes(data[at + 4:at + 8], "little")
        found += zstd.decompress(data[at + 40:end]).count(b"hunter")
        at = end
print(found)'
}
for option in --values --follow; do
    API_KEY=hunter3 expect_status 0 objbench record -o login.trace "$option" -- \
        "$PYTHON" -S login.py --token=hunter2 <<<hunter4
    expect_no_text stderr hunter
    count_secrets >>found
done
expect_text stderr login.py
{ read -r with_values && read -r without; } <found
((with_values >= 4 && without == 0)) || fail "$with_values secrets with values, $without without"

# objcore recomputes every kind of value, under a random hash key.
PYTHONHASHSEED=random record 0 '
values = [None, True, -1, 2**61 - 1, -2**200, 0.5, -0.0, float("inf"), "", "é", "€", "😀", b"\0\xff"]
values += [tuple(values), frozenset(values), ((), (1, (2.0, "x" * 99)))]
for a in values:
    for b in values:
        hash((a, b)), (a, b) == (b, a)
sorted((i % 7, i / 3, str(i)) for i in range(300))
hash((float("nan"), Marker(), "long" * 9999))' --values
replay --measure count
expect_json row.json '.metrics | .checked_hashes[0] > 256 and .checked_comparisons[0] > 256'
expect_json summary.json '.events.opaque_hashes > 0'

# Another hash function replays the same trace.
expect_status 0 objbench run --trace app.trace --measure count --out hashes \
    --arms pymalloc:str_hash=fnv,pymalloc:str_hash=siphash24:tuple_hash=legacy
