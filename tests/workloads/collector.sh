#!/usr/bin/env bash
# The core makes the collections that CPython 3.14.8 makes, and leaves the same garbage waiting.
# shellcheck source=../harness/helpers.sh
source "$SOURCE_DIR/tests/harness/helpers.sh"
need_python

counts() {
    jq -r --arg arm "$2" '.rows[] | select(.arm == $arm) | [.workload, .checksum, (.metrics |
        .gc_collections[0], .gc_full_collections[0], .gc_most_garbage[0], .gc_most_garbage_bytes[0])]
        | @tsv' "$1/results.json" | sort
}
metric() {
    jq --arg name "$2" --arg arm "$3" ".rows[] | select(.workload == \$name and .arm == \$arm) |
        .metrics.$4[0]" "$1/results.json"
}

expect_status 0 objbench run --workloads gc --arms pymalloc,cpython --measure count --out whole
counts whole cpython >real
expect_equal "$(wc -l <real)" 5
counts whole pymalloc | diff - real || fail "the core collects otherwise than CPython"
for name in build/containers cycles/small churn/old_heap; do
    expect_true "$(metric whole gc/$name cpython gc_full_collections) >= 1"
done

# Both honour the threshold, with and without the freelists, whose objects do not count.
for settings in gc.threshold=0 gc.threshold=100 gc.threshold=700:freelists=off gc.threshold=10000; do
    expect_status 0 objbench run --workloads gc --scale 0.1 --measure count --out set \
        --arms "pymalloc:$settings,cpython:$settings"
    counts set "pymalloc:$settings" | diff - <(counts set "cpython:$settings") ||
        fail "the core collects otherwise than CPython with $settings"
    # Each of 50,000 keys is one more container.
    threshold=${settings//[^0-9]/}
    collections=$(metric set gc/build/tuple_keys "cpython:$settings" gc_collections)
    expect_equal "$collections" $((threshold == 0 ? 0 : 50001 / (threshold + 1)))
done
refused "takes 0..1000000000" objbench run --workloads gc --arms cpython:gc.threshold=1000000001 --out never

# The same work written in Python is collected as often, so the workloads poll as bytecode does.
for name in build/tuple_keys build/containers cycles/small churn/old_heap; do
    in_python=$("$PYTHON" "$SOURCE_DIR/tests/tools/workloads_in_python.py" --collections gc/$name)
    expect_true "($(metric whole gc/$name pymalloc gc_collections) - $in_python) ^ 2 <= 1"
done

# The garbage that is counted is what fills the memory, and pauses come with the memory.
expect_status 0 objbench run --workloads gc/cycles/buffers --scale 0.3 --arms pymalloc \
    --measure count,memory --out buffers
share=$(metric buffers gc/cycles/buffers pymalloc gc_most_garbage_bytes)/$(metric buffers gc/cycles/buffers pymalloc peak_rss_bytes)
expect_true "$share > 0.9 && $share < 1"
expect_json buffers/results.json '.rows[0].metrics | .gc_share[0] > 0 and .gc_share[0] < 1 and
    .gc_longest_pause_ns[0] > 0'
