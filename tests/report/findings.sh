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
expect_text stdout 'Small objects: pymalloc wins; glibc takes 2.00× the time and 2.00× the peak memory.'
expect_text out/summary.csv 'create/a,pymalloc,10,8,15,4096,,,0,0a,'
expect_text out/summary.csv 'create/b,glibc,5,5,5,,,,,0b,'
! grep -Eq '(src|href)="(https?:|[^"#]*\.(svg|css|js))' out/report.html ||
    fail "the page needs another file"

with_glibc "$each_time map(. / 4)"
expect_text out/report.md '`glibc` wins, with 50% less time than `pymalloc` and 2.00× the peak memory.'

expect_equal "$(head -1 out/summary.csv | cut -d, -f15-18)" \
    time_ratio,time_ratio_low,time_ratio_high,startup_rss_bytes
expect_equal "$(grep ^heap/c,glibc out/summary.csv | awk -F, '{ printf "%.3f %.3f", $15, $17 }')" \
    "0.500 0.500"

# A lead in one group says nothing of another.
edit changed.json "(.rows[] | select(.arm == \"glibc\" and .workload == \"heap/c\").metrics) |=
    ($each_time map(. / 100))"
expect_status 0 objbench report changed.json --out lone
expect_text stdout 'Small objects: glibc wins, with 98% less time'
expect_text stdout 'create: pymalloc wins; glibc takes 2.00× the time.'

# Only a narrow interval shows that two arms are the same.
with_glibc "$each_time (.[0] *= 0.25 | .[-1] *= 1.5)"
expect_text out/report.md 'time, which is unresolved'
expect_text out/report.html 'unresolved">?'
with_glibc "$each_time map(. / 2 * 1.005)"
expect_text out/report.md 'Nothing beats `pymalloc`, and `glibc` takes the same time'
expect_text out/report.html 'muted">≈'

# report_on FILTER: reports on run.json, changed.
report_on() {
    edit changed.json "$1"
    rm -rf out
    expect_status 0 objbench report changed.json --out out
}

# Ratios of 1.07, 1.10 and 1.13 leave out 1 at 95%, but not when eight arms may each show a gap.
gap='.workloads |= .[:1] | .rows |= .[:2] | .rows[0].metrics = {ns_per_op: [100, 100, 100]}
    | .rows[1].metrics = {ns_per_op: [107, 110, 113]}'
report_on "$gap"
expect_text out/report.md '`pymalloc` wins; `glibc` takes 10% more time.'
report_on "$gap"' | .rows += [.rows[1] + {arm: ("a", "b", "c", "d", "e", "f", "g")}] | del(.arms)'
expect_text out/report.md 'Nothing beats `pymalloc` by more than 1%.'

report_on '.context.scale = "0.05"'
expect_text stdout 'Small objects, scaled down: '

# The control gives the resolution: ratios of 0.99, 1 and 1.01 have a half-width of 2.5%.
report_on "$gap"' | .rows[0].metrics.control_ns_per_op = [99, 100, 101]'
expect_text out/report.md "gaps under 2.5% are beyond this run"

# Allocators are ranked where they are called, and on a heap's first life.
report_on '.rows[2].metrics.allocator_calls_per_op = [2] | .rows[3].metrics.ns_per_op.values = [2, 2]'
expect_text stdout 'create: glibc wins, with 20% less time'
report_on '.workloads += [{name: "heap/again", regrows: true}] | .rows += [.rows[4, 5] | .workload = "heap/again"]
    | .rows[7].metrics.ns_per_op |= map(. / 100)'
expect_text stdout 'Small objects: pymalloc wins; glibc takes 2.00× the time'

# programs ARM:TIME:MIB[:HUGE_MIB]...: a run of one program, in three rounds that agree to 0.1%.
programs() {
    report_on "\"$*\" as \$cells"' | del(.arms) | .workloads = [{name: "program/p", is_program: true}]
        | .rows = [$cells | split(" ") | to_entries[] | .key as $n | .value | split(":")
            | (.[1:] | map(tonumber)) as [$ns, $mib, $huge] | {workload: "program/p", arm: .[0], metrics: {
                ns_per_op: [range(3) | $ns * (1 + (. + $n) % 3 / 1000)], peak_rss_bytes: [$mib * 1048576],
                huge_page_bytes: [($huge // 0) * 1048576]}}]'
}
programs pymalloc:100:50 pymalloc-nofreelist:50:50 pymalloc-tuned:94:52:30 glibc:120:50 tcmalloc:100:60
expect_text stdout 'Python programs: Use pymalloc-tuned in place of pymalloc, for 6% less time and 4% more peak memory (on huge pages); objbench live gives the line to deploy. The best of the rest, tcmalloc, takes about the same time and 20% more peak memory, and the slowest, glibc, 20% more time.'
expect_text stdout 'Freelists: With them, on pymalloc, a Python program takes 2.00× the time.'
expect_text out/report.md 'It has 30.0 MiB a workload on huge pages'
expect_narrow_tables
# The collector's settings have costs that no row shows. Their long names still fit the table.
programs pymalloc:100:50 glibc:50:50 jemalloc:90:50 tcmalloc:90:50
jq '.rows[1].arm = "pymalloc:gc.threshold=0:gc.freeze=exit" | .rows[2].arm = "pymalloc:gc.threshold=50000"' \
    changed.json >collector.json
expect_status 0 objbench report collector.json
expect_text stdout 'gc.freeze=exit wins'
expect_text stdout 'objbench live checks that'
expect_no_text stdout 'Use '
expect_narrow_tables
programs pymalloc:100:50 glibc:100:40
expect_text stdout 'Use glibc in place of pymalloc, for about the same time and 20% less peak memory;'
programs pymalloc:100:50 glibc:120:40
expect_text stdout 'Keep pymalloc: no other arm saves more than 1% of the time. glibc takes 20% more time and 20% less'
edit wide.json '.workloads[2].is_program = true | .rows[5].metrics.ns_per_op = [50, 100, 200]'
expect_status 0 objbench report wide.json
expect_no_text stdout Keep

# A whole run opens with at most six sentences and one plot, and all else is folded.
expect_status 0 objbench report "$SOURCE_DIR/results/reference" --out whole
sed '/^<details>/,$d' whole/report.md >opening
sentences=$(grep '^- \*\*' opening | sed 's/^- \*\*[^*]*\*\*//' | grep -oE '\.( |$)' | wc -l)
((sentences >= 4 && sentences <= 6)) || fail "$sentences sentences in: $(<opening)"
expect_no_text opening nofreelist
expect_no_text opening '|'
for page in whole/report.{md,html}; do
    expect_equal "$(grep -o '<details' "$page" | wc -l)" "$(grep -o '</details>' "$page" | wc -l)"
done

# An allocator cannot hide its memory in start-up: (64 + 1) / (3 + 10) MiB.
report_on '.rows[4].metrics.startup_rss_bytes = [3145728]
    | .rows[5].metrics += {startup_rss_bytes: [67108864], peak_rss_bytes: [1048576]}'
expect_text stdout 'and 5.00× the peak memory'
expect_text out/report.md '64.0 MiB on `glibc`'
expect_text out/summary.csv ',67108864,'

report_on '.rows[0].metrics.keys_left_out = [2744]'
expect_text stdout "create/a leaves out 2744 of 6840 keys"
expect_status 0 objbench report changed.json --format bencher
expect_text stderr "leaves out 2744 of 6840 keys"

# Freelists halve the time on our core, and save a third of it on real CPython.
report_on 'def on($arm; $ns): .rows[0] + {arm: $arm, metrics: {ns_per_op: [$ns, $ns, $ns]}};
    .rows = [on("pymalloc"; 10), on("pymalloc-nofreelist"; 20), on("cpython"; 20),
        on("cpython-nofreelist"; 30)] | del(.arms)'
expect_text out/report.md '| Workloads | pymalloc | cpython |'
expect_text out/report.md '| create | **2.00×** (2.00–2.00) | **1.50×** (1.50–1.50) |'

# Workloads say how they belong together, whatever they are called.
report_on 'def timed($name; $ns): .rows[0] + {workload: $name, metrics: {ns_per_op: [$ns, $ns, $ns]}};
    .rows = [timed("a/one"; 12), timed("a/many"; 4), timed("b/objects"; 50), timed("b/values"; 10)]
    | .workloads = [{name: "a/one", series: "a", threads: 1}, {name: "a/many", series: "a", threads: 4},
        {name: "b/objects"}, {name: "b/values", unboxes: "b/objects"}] | del(.arms)'
expect_text out/report.md 'a, 4 threads against 1'
expect_text out/report.md '| pymalloc | **3.00×**'
expect_text out/report.md 'boxed takes 5.00×'

# A run of traces opens with what they predict.
jq '(.rows, .workloads) |= map(select(.workload // .name | startswith("trace/")))' \
    "$SOURCE_DIR/tests/report/released/run/results.json" >traced.json
expect_status 0 objbench report traced.json --out traced
expect_equal "$(grep -m1 '^## ' traced/report.md)" "## Recorded programs"
expect_equal "$(grep -m1 -oE '^(Predicted|Python programs|Workload)' stdout)" Predicted

# A failed row is named, and gives no figure.
edit failed.json '.rows[1].error = "it crashed"'
expect_status 0 objbench report failed.json --out failed
expect_text failed/report.html 'it crashed'
expect_text failed/summary.csv 'create/a,glibc,,,,,'

# Bars follow the paired ratio. Here it is 1, though glibc's median is twice pymalloc's.
need_gnuplot
expect_equal "$(grep -c '^!\[' opening)" 1
report_on '.workloads |= .[:1] | .rows |= .[:2] | .rows[0].metrics = {ns_per_op: [10, 10, 80]}
    | .rows[1].metrics = {ns_per_op: [20, 20, 20]}'
for figure in throughput throughput-create; do
    expect_no_text "out/$figure.svg" '>50.0<'
    (($(grep -o '>100<' "out/$figure.svg" | wc -l) >= 2)) || fail "the bars of $figure differ"
done
