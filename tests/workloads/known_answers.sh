#!/usr/bin/env bash
# The pairs workloads give the sums that Python gives, and the unboxed forms never allocate.
# shellcheck source=../support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"

expect_status 0 objbench run --arms glibc-nofreelist --workloads pairs --measure count --out pairs
row() {
    jq -r --arg name "pairs/$1" ".rows[] | select(.workload == \$name) | $2" pairs/results.json
}

for form in divmod divmod/unboxed divmod/plain; do
    expect_equal "$((16#$(row "$form" .checksum)))" 71425071432
done
# The bits of 7999999.0.
for form in walk walk/unboxed walk/call walk/plain; do
    expect_equal "$(row "$form" .checksum)" 415e847fc0000000
done
for form in divmod/unboxed walk/unboxed walk/call; do
    expect_equal "$(row "$form" '.metrics.allocator_calls[0]')" 0
done
# Two floats and a tuple for the start and for each step, allocated and freed.
expect_equal "$(row walk '.metrics.allocator_calls[0]')" $((8000001 * 6))

expect_status 0 objbench run --arms pymalloc --workloads 'create/tuple/*' --measure count --out tuples
expect_json tuples/results.json '[.rows[] | {(.workload): .metrics.allocator_calls_per_op[0]}] | add |
    .["create/tuple/1"] == 0 and .["create/tuple/20"] == 0 and .["create/tuple/21"] == 2'
