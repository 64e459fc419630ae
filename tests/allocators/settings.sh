#!/usr/bin/env bash
# Settings take effect, and one that did not is an error.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"

probe=$BUILD_DIR/tests/allocators/probe
for backend in jemalloc mimalloc tcmalloc; do
    [[ -x ${probe}_$backend ]] || skip "no $backend"
done

# expect_left keeps|returns BACKEND [NAME VALUE]...: what becomes of 48 MiB that are freed.
expect_left() {
    expect_status 0 "${probe}_$2" export "${@:3}"
    if [[ $1 == keeps ]]; then
        (($(cat stdout) >= 40)) || fail "$2 ${*:3} kept only $(cat stdout) MiB"
    else
        (($(cat stdout) <= 20)) || fail "$2 ${*:3} kept $(cat stdout) MiB"
    fi
}

# expect_refusal TEXT BACKEND VERB [NAME VALUE]...
expect_refusal() {
    expect_status 1 "${probe}_$2" "${@:3}"
    expect_text stderr "$1"
}

expect_left returns pymalloc
expect_left keeps pymalloc keep_arenas all
expect_refusal "multiple of 64K" pymalloc export arena_size 100K

expect_left keeps glibc tcache_count 0 trim_threshold 1G
expect_left returns glibc tcache_count 0 trim_threshold 128K
expect_left keeps glibc top_pad 64M mmap_threshold 1M mmap_max 9 mxfast 0 tcache_max 256 arena_max 1
expect_refusal "does not read back" glibc apply tcache_count 0
expect_refusal "from 0 to 65535" glibc export tcache_count 70000
GLIBC_TUNABLES=glibc.malloc.mxfast=16:glibc.malloc.mxfast=32 \
    expect_refusal "reads back as 32" glibc apply mxfast 16
# A malloc that never reaches glibc's bins stands for a glibc that has none.
LD_PRELOAD=$("$BUILD_DIR/libexec/objbench/objbench-run-jemalloc" --mode describe | jq -r .malloc_library) \
    expect_refusal "uses no fast bins" glibc export mxfast 0

expect_left keeps jemalloc dirty_decay_ms -1 narenas 3 tcache off thp never tcache_max 64K
expect_left returns jemalloc dirty_decay_ms 0 muzzy_decay_ms 0
expect_refusal "reads back as 10000" jemalloc apply dirty_decay_ms 0
expect_refusal "reads back as default" jemalloc export thp sometimes

expect_left returns mimalloc purge_delay 0
if grep -qx purge_decommits <<<"$("${probe}_mimalloc" list)"; then
    expect_left keeps mimalloc purge_delay -1
else
    expect_left keeps mimalloc allow_decommit off
    expect_left returns mimalloc decommit_delay 0 segment_decommit_delay 0
fi
# 7 is no option's default, so each name must reach the option that it is read back from.
for name in $("${probe}_mimalloc" list); do
    expect_status 0 "${probe}_mimalloc" export "$name" 7
    expect_refusal "reads back as" mimalloc apply "$name" 7
done

expect_left keeps tcmalloc release_rate 0 max_total_thread_cache_bytes 8M heap_limit_mb 900
expect_left returns tcmalloc aggressive_decommit on
expect_refusal "reads back as 1" tcmalloc apply release_rate 5
expect_refusal "reads back as 0" tcmalloc apply aggressive_decommit on
