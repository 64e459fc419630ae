#!/bin/bash
# The designs as arms: what they count, and who refuses them.
# shellcheck source=../harness/helpers.sh
source "$SOURCE_DIR/tests/harness/helpers.sh"

# metric FOLDER WORKLOAD SETTING NAME
metric() {
    jq --arg workload "$2" --arg arm "pymalloc${3:+:$3}" --arg name "$4" \
        '.rows[] | select(.workload == $workload and .arm == $arm) | .metrics[$name][0]' "$1/results.json"
}

# Every workload computes the same under the designs that change no order or hash.
quiet=freelists=by_size:small_ints=1024:dict_index=tagged
expect_status 0 objbench run --arms "pymalloc,pymalloc:$quiet" --scale 0.01 --measure count \
    --workloads create,dict,heap,gc,trace/groupby_churn --out quiet
expect_json quiet/results.json '.rows | group_by(.workload) | all(map(.checksum) | length == 2 and .[0] == .[1])'
expect_equal "$(metric quiet create/int/2digit '' allocator_calls_per_op)" 2
expect_equal "$(metric quiet create/int/2digit $quiet allocator_calls)" 0
expect_equal "$(metric quiet create/int/2digit $quiet freelist.size.32.hits)" 4096
expect_equal "$(metric quiet create/int/2digit $quiet freelist.int2.misses)" null
expect_equal "$(metric quiet create/int/to_1024 '' freelist_hits)" 4096
expect_equal "$(metric quiet create/int/to_1024 $quiet freelist_hits)" 0

# In a replay, every call that the lists by size save is one of their hits, or the push before it.
expect_status 0 objbench run --arms pymalloc:freelists=off,pymalloc:freelists=by_size --measure count \
    --workloads trace/ast_compile --out trace
saved="$(metric trace trace/ast_compile freelists=off allocator_calls) - $(metric trace trace/ast_compile freelists=by_size allocator_calls)"
hits=$(metric trace trace/ast_compile freelists=by_size freelist_hits)
expect_true "$hits > 10000 && $saved >= 2 * $hits && $saved <= 2 * $hits + 32 * 500"

expect_status 0 objbench run --arms pymalloc,pymalloc:set_presize=on,pymalloc:frozenset_hash=mixed \
    --workloads 'set/from_list/*/1e3,hash/frozenset/8,trace/puzzle_search' --measure count --out loud
expect_json loud/results.json '[.arms[].checksum_class] | unique | length == 3'
expect_true "$(metric loud set/from_list/distinct/1e3 set_presize=on allocator_calls) < $(metric loud set/from_list/distinct/1e3 '' allocator_calls)"
expect_true "$(metric loud set/from_list/repeats/1e3 set_presize=on bytes_requested) > 10 * $(metric loud set/from_list/repeats/1e3 '' bytes_requested)"

need_python
for design in freelists=by_size small_ints=1024 set_presize=on dict_index=tagged frozenset_hash=mixed; do
    expect_status 2 objbench run --arms "cpython:$design" --workloads create/float --out refused
    expect_text stderr "${design%=*}"
done
