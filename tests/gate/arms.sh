#!/usr/bin/env bash
# objbench gate OLD NEW, where each side is an arm.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=tests/gate/verdicts.sh
source "$SOURCE_DIR/tests/gate/verdicts.sh"
exact=(--threshold time=off --threshold instructions=off --threshold rss=off)
tuple=create/tuple/3

expect_status 1 objbench gate pymalloc pymalloc-nofreelist --workloads $tuple "${exact[@]}" --out lists
expect_verdict lists $tuple allocator_calls regressed
expect_verdict lists $tuple checksum unchanged
expect_status 4 objbench gate pymalloc:freelists=off pymalloc-nofreelist --workloads $tuple "${exact[@]}" --out same
expect_text stdout "the same arm"

# A design that hashes or orders differently has other checksums, which is no regression.
workloads=$tuple,hash/tuple_cold/3,hash/frozenset/8,set/pop/int/1e3,set/algebra/int/1e3,dict/hit/int/1e3
for design in tuple_hash=legacy freelists=by_size small_ints=1024 set_presize=on dict_index=tagged \
    frozenset_hash=mixed; do
    expect_status 0 objbench gate pymalloc "pymalloc:$design" --workloads $workloads "${exact[@]}" \
        --threshold counts=off --out design
done

refused "only beside another arm" objbench gate pymalloc "$BUILD_DIR" --out never
refused "leave out --arms" objbench gate pymalloc glibc --arms glibc --out never
refused "typo" objbench gate pymalloc pymalloc:typo=1 --out unused

# Just after the last free the two hold the same, and only one then gives memory back.
[[ -x $BUILD_DIR/libexec/objbench/objbench-run-jemalloc ]] || skip "no jemalloc"
expect_status 1 objbench gate jemalloc:dirty_decay_ms={1000,3600000} --workloads heap/live/1e6 \
    --threshold time=off --threshold instructions=off --threshold rss=off --threshold settled_rss=3 \
    --out settled
expect_verdict settled heap/live/1e6 settled_rss regressed
