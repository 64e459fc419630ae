#!/usr/bin/env bash
# Memory from outside CPython's allocators is seen once, and a replay that lacks it says so.
# shellcheck source=helpers.sh
source "$SOURCE_DIR/tests/trace/helpers.sh"
list_sites=$1

# expect_mib FILE FILTER LOW HIGH
expect_mib() {
    expect_json "$1" "$2 / 1048576 | . >= $3 and . <= $4"
}

cat >app.py <<'END'
from ctypes import CDLL, byref, c_void_p, memset
c = CDLL(None); MIB = 1 << 20; held = c_void_p()
for call in c.malloc, c.calloc, c.realloc, c.aligned_alloc, c.memalign, c.valloc: call.restype = c_void_p
first = c.malloc(3 * MIB)
first = c.realloc(c_void_p(first), 8 * MIB)
second = c.calloc(2, 4 * MIB)
third = c.aligned_alloc(256, 4 * MIB)
c.posix_memalign(byref(held), 64, 1000)
c.memalign(128, 2000)
c.valloc(3000)
forwarded = b"x" * (5 * MIB)
memset(first, 1, 8 * MIB); memset(second, 1, 2 * MIB); memset(third, 1, 4 * MIB)
untouched = bytes(200 * MIB)
c.free(c_void_p(first))
END
expect_status 0 objbench record --no-values -o app.trace -- "$PYTHON" -S app.py
"$list_sites" app.trace >sites.json
on_line='(.file | endswith("app.py")) and .line =='
for wanted in "4 $((3 << 20)) 0" "5 $((8 << 20)) 0" "6 $((8 << 20)) 0" "7 $((4 << 20)) 256" \
    "8 1000 64" "9 2000 128" "10 3000 $(getconf PAGESIZE)" "11 0 0"; do
    line=${wanted%% *}
    expect_equal "$line $(total native_bytes "$on_line $line") $(total alignment "$on_line $line")" "$wanted"
done
expect_equal "$(($(total bytes "$on_line 11") >> 20))" 5

# 19 MiB were written, of 225. The kernel may hand out 2 MiB at a time.
replay
expect_mib summary.json .memory.peak_native_bytes 20 20.5
expect_mib summary.json .memory.peak_mmap_bytes 0 0.5
expect_mib row.json '.metrics.peak_rss_bytes[0]' 19 30
expect_text stdout "Predicted for the program"
replay --measure breakdown
expect_mib row.json '.metrics["breakdown.peak.live_bytes"][0]' 19 30
expect_mib row.json '.metrics["breakdown.peak.rounding_bytes"][0]' 0 1

record 0 '
import mmap
private, shared = mmap.mmap(-1, 64 << 20, mmap.MAP_PRIVATE), mmap.mmap(-1, 8 << 20)
for _ in range(24): private.write(b"x" * (1 << 20))
for _ in range(8): shared.write(b"x" * (1 << 20))' --no-values
replay --arms pymalloc,glibc
expect_mib summary.json .memory.peak_mmap_bytes 32 35
for page in stdout out/report.md; do
    expect_text "$page" "no prediction and no ranking"
    expect_text "$page" "of anonymous mmap"
    expect_text "$page" "objbench live"
    expect_no_text "$page" "Predicted for the program"
    expect_no_text "$page" "mallest"
done

expect_status 0 objbench sweep arena_max=1 --arms pymalloc --trace app.trace --quick --rounds 2 --out swept
expect_text stdout "no prediction and no ranking"
expect_no_text stdout "Time and memory"

# With glibc each thread keeps an arena of its own, and so its own 4 MiB.
record 0 '
import threading
keep, turn, done = [], threading.Lock(), threading.Barrier(6)
def work():
    with turn:
        buffers = [b"x" * 40000 for _ in range(100)]
        keep.append(b"y" * 50000)
        del buffers
    done.wait()
for _ in range(6): threading.Thread(target=work).start()' --no-values
replay
expect_json summary.json '.threads == 7'
expect_mib summary.json .memory.peak_live_bytes 4 7
expect_mib row.json '.metrics.peak_rss_bytes[0]' 22 28
