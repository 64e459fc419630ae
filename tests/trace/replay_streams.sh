#!/usr/bin/env bash
# A replay's memory follows the live set, its counts the real program's, and its pace the clock's.
# shellcheck source=helpers.sh
source "$SOURCE_DIR/tests/trace/helpers.sh"

# Prints the replaying process's own peak RSS in KiB, its tables and buffers included.
runner_peak_kib() {
    "$PYTHON" -S -c '
import os, sys
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], {}, file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
_, status, usage = os.wait4(pid, 0)
assert status == 0
print(usage.ru_maxrss)' "$BUILD_DIR/libexec/objbench/objbench-run-pymalloc" --mode time --input app.trace trace/replay
}

record 0 'for _ in range(20): mark(1000)' --no-values
short_kib=$(runner_peak_kib)
record 0 'for _ in range(2000): mark(1000)' --no-values
long_kib=$(runner_peak_kib)
# Under a byte for each of the 7 million further events.
((long_kib < short_kib + 4096)) || fail "the replay grew from $short_kib to $long_kib KiB"

# 100,000 tuples of 80 bytes, as many ints of 32 and a list: 11.4 MiB, and start-up.
record 0 '
import time
rows = [(i, i, i, i) for i in range(1000, 101000)]
time.sleep(0.4)
del rows'
replay --measure memory,count
expect_json row.json '.metrics.peak_rss_bytes[0] / 1048576 | . > 11.4 and . < 14.5'
expect_json row.json ".metrics.allocator_calls[0] / $(jq .allocator_calls summary.json) - 1 | fabs < 0.02"
expect_text out/report.md "The trace explains"
# Sleep is part of the pace, and no part of the CPU time that a prediction is a share of.
expect_json summary.json '.cpu_ns > 0 and .duration_ns - .cpu_ns > 3e8'
replay --paced
expect_json row.json '.timeline[-1][0] >= 400'
