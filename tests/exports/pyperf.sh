#!/usr/bin/env bash
# pyperf itself reads the export.
# shellcheck source=tests/exports/runs.sh
source "$SOURCE_DIR/tests/exports/runs.sh"
pyperf=$BUILD_DIR/pythons/pyperf/bin/pyperf
[[ -x $pyperf ]] || skip "no pyperf"

edit odd.json '.context += {host: "", command: "two\nlines", unit: "x", loops: "y"}'
for arm in pymalloc glibc; do
    expect_status 0 objbench report odd.json --format pyperf --arms $arm --out $arm
done
expect_status 0 "$pyperf" compare_to pymalloc/pyperf.json glibc/pyperf.json --benchmark heap/c
expect_text stdout "101 ns"
expect_text stdout "2.00x slower"

expect_status 0 objbench report odd.json --format pyperf --metrics '*' --out every
expect_text stderr "pyperf leaves out 1 of 20 entries"
expect_status 0 "$pyperf" stats every/pyperf.json
expect_text stdout "11.0 ns +- 3.6 ns"
expect_text stdout "20.0 MiB"
expect_text stdout "2025-10-07 12:00:00"
