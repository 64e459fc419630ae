#!/usr/bin/env bash
# --interleave sharpens ratios of CPU time, and gives none that slices have bent.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
exec </dev/null
subject=$1

live() {
    expect_status 0 objbench live --interleave --arms glibc:arena_max=1 --rounds 4 --out out -- "$@"
}
expect_timed_alone() {
    expect_text stdout "timed alone, in spite of --interleave: $1"
    expect_json out/results.json '.context.interleaved == null and
        all(.rows[].metrics; (.ns_per_op | length) == 4 and .sliced_cpu_ns == null)'
}

# Each copy reads all of the input.
echo input >input
live sh -c 'cat >>seen; "$@"' sh "$subject" fork 2 burn 50 <input
expect_text stderr 'several copies at once'
expect_equal "$(uniq -c seen | xargs)" '15 input'
expect_json out/results.json 'all(.rows[].metrics; (.sliced_cpu_ns | length == 4 and min >= 1e8) and
    ([.ns_per_op, .tree_peak_pss_bytes] | map(length)) == [3, 3])'

# The first seven runs are alone. In the later ones this program takes longer, under both arms or one.
cat >bent <<'SH'
#!/bin/sh
echo >>runs
runs=$(wc -l <runs)
if [ "$runs" -gt 7 ] && [ "$runs" -le 15 ] && [ "$GLIBC_TUNABLES" != "$2" ]; then exec "$1" burn 150; fi
exec "$1" burn 100
SH
chmod +x bent
live ./bent "$subject" none
expect_json out/live.json 'all(.arms[]; .real.cpu_ns.value < 1.3e8 and .ratio.cpu_ns.value > 0.9)'
rm runs
live ./bent "$subject" glibc.malloc.arena_max=1
expect_timed_alone 'its runs alone contradict'
expect_json out/live.json '.arms[1].ratio.cpu_ns.value > 0.9'

# shellcheck disable=SC2016
live sh -c 'sleep 5 & kill -STOP $!; sleep 0.3; kill -KILL $!'
expect_timed_alone 'it stops processes of its own'

need_python
live "$PYTHON" -S -c '
import _thread, time
for _ in range(200):
    _thread.start_new_thread(time.sleep, (600,))
while time.thread_time() < 0.1:
    pass'
expect_timed_alone 'each stop wakes its sleeping threads'
