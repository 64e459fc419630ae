#!/usr/bin/env bash
# Each verdict on a planted program, and on the innocent programs that look most like it.
# shellcheck source=helpers.sh
source "$SOURCE_DIR/tests/analyze/helpers.sh"

# The leak is blamed, and neither the larger table nor the busier line.
analyze <<'PY'
table = bytes(range(256)) * 40_000
leak = []
for i in range(3000):
    scratch = [str(k) * 3 for k in range(30)]
    leak.append(b"x" * (1000 + i % 2))
PY
expect_verdict growth "app.py:5"
expect_json app.json '.sites[0] | .line == 5 and .live_bytes > 3e6 and .live_bytes < 3.2e6'
expect_json app.json '[.sites[] | select(.line == 1 or .line == 4) | .grown_bytes] | max == 0'
expect_json app.json '.sites | max_by(.allocated_blocks).line == 4'

# A cache that fills and then turns over, and a result that is made at the end.
analyze <<'PY'
cache = {}
for i in range(60_000):
    cache[i % 4000] = b"x" * (1000 + i % 2)
result = b"y" * (i * 100)
PY
expect_verdict fine "no steady growth"
expect_json app.json '.findings == [] and .slow_lookups == [] and .settings_tried == []'

# The dense line holds more live bytes, and the scattered one pins the 150,000 blocks of 160 bytes.
analyze <<'PY'
dense = [b"d" * (100 + i % 2) for i in range(10_000)]
rows = [b"r" * (120 + i % 2) for i in range(150_000)]
keep = rows[::2000]
del rows
PY
expect_verdict fragmentation "app.py:2"
expect_json app.json '.sites[0] | .line == 2 and .live_blocks == 75
    and .pinned_bytes > 22e6 and .pinned_bytes < 25e6'
expect_json app.json '[.sites[] | select(.line == 1) | .pinned_bytes] | add < 1e6'

# The same in malloc's heap.
analyze <<'PY'
rows = [b"r" * (2000 + i % 2) for i in range(12_000)]
keep = rows[::40]
del rows
PY
expect_verdict fragmentation "app.py:1"
expect_json app.json '.sites[0] | .line == 1 and .pinned_bytes > 22e6 and .pinned_bytes < 25e6'

# The advice is held against the real interpreter.
analyze <<'PY'
spike = [b"x" * (2000 + i % 7) for i in range(20_000)]
keep = spike[-1]
del spike
print(int(open("/proc/self/statm").read().split()[1]) * __import__("os").sysconf("SC_PAGESIZE"))
PY
expect_verdict retained "The allocator keeps"
expect_json app.json '.end.retained_bytes > 36e6 and .end.pinned_bytes < 2e6'
objbench list >arms
if grep -qE '^ *jemalloc +[0-9]' arms; then
    before=$("$PYTHON" -S app.py)
    eval "variables=($(jq -r .setting.environment app.json))"
    after=$(env "${variables[@]:?}" "$PYTHON" -S app.py)
    expect_json app.json ".setting.returned_bytes / ($before - $after) | . > 0.8 and . < 1.25"
else
    lacks_jemalloc=yes
fi

# Threads' heaps go back as they end, so only the peak shows what they kept.
analyze <<'PY'
import threading
leave, done = threading.Event(), threading.Semaphore(0)
def work():
    buffers = [b"x" * (600 + i * 37 % 400 + i % 2 * 30_000) for i in range(400)]
    del buffers
    done.release()
    leave.wait()
for _ in range(7):
    threading.Thread(target=work).start()
    done.acquire()
leave.set()
PY
expect_verdict retained "arena_max=1"
expect_json app.json '.judged_at == "peak" and .setting.peak_rss_bytes < 0.6 * .peak.recorded_bytes'

analyze <<'PY'
import mmap
own = mmap.mmap(-1, 40 << 20, flags=mmap.MAP_PRIVATE)
for at in range(0, len(own), 4096):
    own[at] = 1
PY
expect_verdict unexplained "objbench live"
expect_text stdout "mapped for itself"
expect_json app.json '.peak.mmap_bytes >= 40 * 1048576 and .setting == null and .findings == []'

# The replay is on the default allocator, and its holes say nothing of another's.
cat >app.py <<'PY'
import ctypes, sys
spike = [b"x" * (2000 + i % 7) for i in range(20_000)]
keep = spike[-1]
del spike
if sys.argv[1:]: ctypes.CDLL(None).malloc_trim(0)
PY
analyze_command "$PYTHON" -S app.py trim
expect_verdict fine "no steady growth"
expect_json app.json '.end | .replayed_bytes > 36e6 and .free_bytes < 8e6 and .retained_bytes == null'
analyze_command env PYTHONMALLOC=malloc "$PYTHON" -S app.py
expect_verdict unexplained "ran on another allocator"
expect_json app.json '.end.free_bytes < .end.recorded_bytes and .settings_tried == []'

[[ -z ${lacks_jemalloc:-} ]] || skip "no jemalloc, so the advice was not checked"
expect_status 0 env "${variables[@]}" objbench record -o app.trace -- "$PYTHON" -S app.py
expect_status 0 objbench analyze app.trace --json
mv stdout app.json
expect_verdict fine "no steady growth"
expect_json app.json '.trace.on_other_allocator and .findings == []'
