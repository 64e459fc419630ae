#!/usr/bin/env bash
# Every workload gives real CPython's checksum, and the checksums depend on the inputs.
# shellcheck source=../support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_python

checksums() {
    jq -r --arg arm "$2" '.rows[] | select(.arm == $arm) | "\(.workload) \(.checksum)"' \
        "$1/results.json" | sort
}

shared=(--workloads "create,hash,compare,set,heap,keys,pairs/divmod,pairs/walk" --scale 0.01
    --measure count)
expect_status 0 objbench run --arms pymalloc,glibc-nofreelist,cpython "${shared[@]}" --out first
checksums first cpython >real
(($(wc -l <real) > 70)) || fail "only $(wc -l <real) workloads ran on CPython"
for arm in pymalloc glibc-nofreelist; do
    checksums first "$arm" | diff - real || fail "$arm differs from CPython"
done

expect_status 0 objbench run --arms pymalloc,cpython "${shared[@]}" --seed 7 --hash-seed 99 --out other
checksums other pymalloc | diff - <(checksums other cpython) || fail "another seed differs from CPython"
checksums other cpython | comm -12 - real >unmoved
expect_no_text unmoved hash/
expect_no_text unmoved heap/
expect_no_text unmoved create/tuple/
