#!/usr/bin/env bash
# Old traces, stored analyses and bad input. None of it needs Python.
# shellcheck source=../support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
traces=$SOURCE_DIR/tests/trace
here=$SOURCE_DIR/tests/analyze
sample=$here/analysis-v1.json

expect_status 0 objbench analyze "$traces/sample-v1.trace"
expect_text stdout "has no lines"
[[ ! -e results ]] || fail "without --out, nothing is to be written"
expect_status 0 objbench analyze "$traces/sample-v1.trace" --json
expect_json stdout '.sites == [] and (.trace.has_lines | not)
    and ([.types[].live_bytes] | add) == .total.live_bytes and .total.live_bytes > 0'

# Version 2 lacks what tells a leak from imports or from dead cycles, unless the program's own
# lines pile up and no collection frees much.
for old in cycles:unexplained imports:unexplained leak:growth; do
    expect_status 0 objbench analyze "$here/${old%:*}-v2.trace"
    expect_text stdout "verdict: ${old#*:}"
    [[ $old == leak* ]] || expect_text stdout "Record it again"
done

refused "one trace" objbench analyze --out never
refused "absent.trace" objbench analyze absent.trace --out never
refused "analysis-v1.json" objbench analyze "$sample" --out never

jq '.version = 3' "$sample" >later.json
refused "version 1" objbench report later.json
jq '.sites = [1, null, {}] | .end = 3 | .timeline = [[]] | .findings = [null]' "$sample" >damaged.json
expect_status 0 objbench report damaged.json --out damaged

jq '.sites[0].file = "<img src=x>\u001b[31m.py"' "$sample" >marked.json
expect_status 0 objbench report marked.json --out marked
expect_text marked/report.html "&lt;img src=x&gt;"
expect_no_text marked/report.html "<img"
expect_no_text stdout $'\e'

expect_status 0 objbench report "$sample" --out drawn
for text in "Fragmentation" "app.py:2" "dirty_decay_ms" "Slow lookups" "At the peak" "Churn"; do
    expect_text drawn/report.html "$text"
done
expect_status 0 objbench report "$here/analysis-v2.json"
for text in "Growth" "Cycles" "in 1 of 3 processes" "Reply, made at" "app.2.trace"; do
    expect_text stdout "$text"
done
jq '.processes = [1, {verdict: "cycles", gap: "memory", peak: {library: {switches: [1]}}}]
    | .types[0] += {cycles: 1e9, cycle_site: 1}' "$here/analysis-v2.json" >damaged.json
expect_status 0 objbench report damaged.json --out damaged
need_gnuplot
expect_text drawn/live-and-rss.svg "Live bytes"
