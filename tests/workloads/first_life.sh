#!/usr/bin/env bash
# A heap's first life pays for its pages, even on an allocator that keeps what is freed.
# shellcheck source=../harness/helpers.sh
source "$SOURCE_DIR/tests/harness/helpers.sh"

metric() {
    jq --arg name "$2" ".rows[] | select(.workload == \$name) | .metrics.$3[0]" "$1/results.json"
}

# With these settings glibc never gives memory back.
keeper=glibc:trim_threshold=1073741824:mmap_threshold=33554432
firsts=(heap/live/1e6 block/large set/add/int/1e6 dict/build/int/1e6 threads/turnover)
for timing in turns plain; do
    expect_status 0 objbench run --arms $keeper --scale 0.2 --rounds 1 --timing $timing \
        --workloads "$(IFS=,; echo "${firsts[*]}"),heap/regrow/1e6" --measure time,memory --out $timing
    # A huge page takes one fault for 512 pages.
    for name in "${firsts[@]}"; do
        faulted="$(metric $timing "$name" minor_faults) * 4096 + $(metric $timing "$name" huge_page_bytes)"
        expect_true "$faulted > $(metric $timing "$name" peak_rss_bytes) / 4"
    done
    expect_true "$(metric $timing heap/regrow/1e6 minor_faults) < 100 + $(metric $timing heap/live/1e6 minor_faults) / 4"
done
expect_json plain/results.json '.workloads | map({(.name): .revision}) | add |
    .["heap/live/1e6"] == 2 and .["heap/regrow/1e6"] == null'

# Touching 256 MiB is the kernel's work.
expect_status 0 objbench run --arms glibc --workloads check/rss/256m --rounds 1 --measure time --out touch
expect_true "$(metric touch check/rss/256m kernel_share) > 0.5"
