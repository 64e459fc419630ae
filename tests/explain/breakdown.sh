#!/usr/bin/env bash
# The breakdown and the latencies, on workloads whose contents are known from CPython's sizes.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"

# expect_row WORKLOAD ARM FILTER: in the filter, part("peak.live") is a number of bytes.
expect_row() {
    expect_json out/results.json '
        def metric(name): .metrics[name][0];
        def part(name): metric("breakdown.\(name)_bytes");
        def near(wanted; slack): . > wanted - slack and . < wanted + slack;
        .rows[] | select(.workload == "'"$1"'" and .arm == "'"$2"'") | '"$3"
}

arms=pymalloc,pymalloc-nofreelist,pymalloc:keep_arenas=all,glibc,own
expect_status 0 objbench run --workloads heap --scale 0.25 --measure breakdown,latency --out out \
    --arms $arms --allocator "own=$BUILD_DIR/tests/allocators/libglibc_wrapper.so"

# 100,000 tuples of 72 bytes, in blocks of 80; about 1 in 64 survives, and 2000 go on a freelist.
expect_row heap/survivors pymalloc 'part("peak.live") | near(7200000; 60000)'
expect_row heap/survivors pymalloc 'part("peak.rounding") | near(800000; 20000)'
expect_row heap/survivors pymalloc 'part("peak.workload") | near(800000; 140000)'
expect_row heap/survivors pymalloc 'part("freed.live") | near(112500; 60000)'
expect_row heap/survivors pymalloc 'part("freed.freelists") | near(144000; 1000)'
expect_row heap/survivors pymalloc-nofreelist 'part("freed.freelists") == 0'
expect_row heap/survivors pymalloc 'part("freed.pinned") > 7000000'
# glibc spends the same 8 bytes on a header.
expect_row heap/survivors glibc 'part("peak.metadata") | near(800000; 20000)'
# 16 MB of pairs, all freed: CPython's policy unmaps them, and one that keeps arenas holds on.
expect_row heap/live/1e6 pymalloc 'part("freed.awaiting_purge") < 2200000'
expect_row heap/live/1e6 pymalloc:keep_arenas=all 'part("freed.awaiting_purge") > 15000000'
# Of an unknown allocator, what it does not say is absent and stays in the remainder.
expect_row heap/survivors own 'part("freed.pinned") == null and part("freed.remainder") > 7000000'

for workload in live/1e6 lifetimes survivors phases cycles; do
    for moment in peak freed; do
        expect_row "heap/$workload" pymalloc \
            "part(\"$moment.rss\") as \$rss | part(\"$moment.remainder\") | near(0; \$rss / 50)"
    done
done

expect_row heap/survivors pymalloc-nofreelist 'metric("latency.alloc.calls") | near(100000; 2000)'
for call in alloc free; do
    expect_row heap/live/1e6 pymalloc \
        "[metric(\"latency.$call.\" + (\"p50\", \"p99\", \"p999\", \"max\") + \"_ns\")] |
         . == sort and .[0] != null and .[3] > .[0]"
done
expect_row heap/live/1e6 pymalloc 'metric("latency.timer_floor_ns") != null'

expect_text out/report.md "Where the memory is"
expect_text out/report.md "largest overhead is pinned"
expect_text out/report.md "The timer's floor is"

expect_status 0 objbench run --workloads heap/survivors --quick --measure memory --arms pymalloc \
    --out plain
expect_no_text plain/report.md "Where the memory is"
expect_no_text plain/report.md "Tail latency"
