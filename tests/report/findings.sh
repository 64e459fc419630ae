#!/usr/bin/env bash
# The report's sentences follow from the data. In run.json, glibc takes twice the time and memory.
# shellcheck disable=SC2016
# shellcheck source=tests/exports/runs.sh
source "$SOURCE_DIR/tests/exports/runs.sh"

# with_glibc FILTER: reports on run.json with glibc's metrics changed.
with_glibc() {
    edit changed.json "(.rows[] | select(.arm == \"glibc\").metrics) |= ($1)"
    rm -rf out
    expect_status 0 objbench report changed.json --out out
}
each_time='(.ns_per_op | (objects | .values), arrays) |='

with_glibc .
expect_text out/report.md '`pymalloc` is fastest. Next is `glibc`, at 2.00× (2.00–2.00)'
expect_text out/report.md '`pymalloc` is smallest'
expect_text out/summary.csv 'create/a,pymalloc,10,8,15,4096,,,0,0a,'
expect_text out/summary.csv 'create/b,glibc,5,5,5,,,,,0b,'
! grep -Eq '(src|href)="(https?:|[^"#]*\.(svg|css|js))' out/report.html ||
    fail "the page needs another file"

with_glibc "$each_time map(. / 4)"
expect_text out/report.md '`glibc` is fastest, at 0.50×'

# A gap is a tie when the rounds disagree this much.
with_glibc "$each_time (.[0] *= 0.25 | .[-1] *= 1.5)"
expect_text out/report.md '`pymalloc` and `glibc` tie on time'

# A failed row is named, and gives no figure.
edit failed.json '.rows[1].error = "it crashed"'
objbench report failed.json --out failed >/dev/null 2>&1 || true
expect_text failed/report.html 'it crashed'
expect_text failed/summary.csv 'create/a,glibc,,,,,'
