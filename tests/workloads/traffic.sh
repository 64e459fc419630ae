#!/usr/bin/env bash
# The traffic that separates allocators does so: glibc's per-thread bloat shows, and so does its cure.
# shellcheck source=../harness/helpers.sh
source "$SOURCE_DIR/tests/harness/helpers.sh"

expect_status 0 objbench run --arms glibc,glibc:arena_max=1,pymalloc,pymalloc:arena_max=1 \
    --workloads threads/turnover,block/large --measure memory,count --out out
mib=1048576
for arm in glibc pymalloc; do
    # Each of eight threads fills an arena with 128 blocks of 30 KB, and its survivor pins them.
    expect_true "$(cell out threads/turnover $arm after_free_rss_bytes) > 24 * $mib"
    expect_true "$(cell out threads/turnover $arm:arena_max=1 after_free_rss_bytes) < 8 * $mib"
    # Two successive buffers have 24 and 14 MiB.
    expect_true "$(cell out block/large $arm peak_rss_bytes) >= 38 * $mib"
done
expect_equal "$(cell out block/large glibc allocator_calls_per_op)" 2
