#!/usr/bin/env bash
# --allocator gives a release of a known allocator that backend's version, settings and breakdown.
# Arguments: KIND=LIBRARY, or none for the libraries of the backends themselves.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"

libraries=("$@")
for kind in jemalloc mimalloc tcmalloc; do
    runner=$BUILD_DIR/libexec/objbench/objbench-run-$kind
    (($#)) || [[ -x $runner ]] || skip "no $kind"
    (($#)) || libraries+=("$kind=$("$runner" --mode describe | jq -r .malloc_library)")
done

declare -A eager=([jemalloc]=dirty_decay_ms=0 [mimalloc]=purge_delay=0 [tcmalloc]=aggressive_decommit=on)
for entry in "${libraries[@]}"; do
    kind=${entry%%=*}
    setting=${eager[$kind]}
    mine=(--allocator "mine=${entry#*=}")
    expect_status 0 objbench list --settings "${mine[@]}"
    sed -n '/^mine:/,$p' stdout >listed
    expect_text listed "  ${setting%=*} "

    expect_status 0 objbench run "${mine[@]}" --workloads heap/live/1e6 --scale 0.5 --out "$kind" \
        --measure memory,breakdown --arms "mine,mine:$setting,pymalloc:beneath=mine:$setting"
    expect_json "$kind/results.json" ".arms[].version | test(\"$kind [0-9]+\\\\.[0-9]+\")"
    expect_json "$kind/results.json" '.rows[:2][].metrics | has("after_purge_rss_bytes")'
    expect_json "$kind/results.json" \
        '.rows[1].metrics | .after_free_rss_bytes[0] < .peak_rss_bytes[0] / 2'
    expect_json "$kind/results.json" '.rows[0].metrics | keys | any(test("pinned"))'
    expect_json "$kind/results.json" '.arms[1].spec.traits.purges_on_a_timer | not'
done

cp "$BUILD_DIR/tests/allocators/libown_heap.so" .
refused "no setting 'purge_delay'" objbench run --allocator own=./libown_heap.so --arms own:purge_delay=0 --out never
