#!/usr/bin/env bash
# The compiler has not deleted the work: in the timed runner, passes cost instructions.
# shellcheck source=../support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
command -v valgrind >/dev/null || skip "no valgrind"

runner=$BUILD_DIR/libexec/objbench/objbench-run-glibc
mapfile -t names < <("$runner" --mode describe |
    jq -r '.workloads[].name | select(test("^(create|hash|compare|pairs)/"))')

# A child forked at each checkpoint writes the instructions so far.
valgrind -q --tool=cachegrind --cache-sim=no --cachegrind-out-file=count.%p "$runner" --mode fixed \
    --checkpoints --passes 1 --scale 0.002 "${names[@]}" 2>stderr |
    jq -r '[.workload, .operations, .metrics.checkpoint_before_pid, .metrics.checkpoint_after_pid]
        | @tsv' >checkpoints
expect_equal "$(wc -l <checkpoints)" "${#names[@]}"

instructions() {
    sed -n 's/^summary: //p' "count.$1"
}

# An empty loop that keeps a checksum takes about four instructions a step.
while read -r name operations before after; do
    each=$((($(instructions "$after") - $(instructions "$before")) / operations))
    ((each >= 7)) || fail "$name takes only $each instructions an operation"
done <checkpoints
