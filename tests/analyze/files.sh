#!/usr/bin/env bash
# Old traces, stored analyses and bad input. None of it needs Python.
# shellcheck source=../support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
traces=$SOURCE_DIR/tests/trace
sample=$SOURCE_DIR/tests/analyze/analysis-v1.json

expect_status 0 objbench analyze "$traces/sample-v1.trace"
expect_text stdout "has no lines"
[[ ! -e results ]] || fail "without --out, nothing is to be written"
expect_status 0 objbench analyze "$traces/sample-v1.trace" --json
expect_json stdout '.sites == [] and (.trace.has_lines | not)
    and ([.types[].live_bytes] | add) == .total.live_bytes and .total.live_bytes > 0'

refused "one trace" objbench analyze --out never
refused "absent.trace" objbench analyze absent.trace --out never
refused "analysis-v1.json" objbench analyze "$sample" --out never

jq '.version = 2' "$sample" >later.json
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
need_gnuplot
expect_text drawn/live-and-rss.svg "Live bytes"
