#!/usr/bin/env bash
# Several runs are drawn in the order of their commits, and only like is set against like.
# shellcheck source=tests/exports/runs.sh
source "$SOURCE_DIR/tests/exports/runs.sh"

# expect_line PATTERN: an extended regular expression, in the last command's output.
expect_line() {
    grep -qE -- "$1" stdout || fail "no line like '$1':"$'\n'"$(cat stdout)"
}

# On glibc, create/a takes 4 times as long and create/b as long as before: a geometric mean of 2.
edit last.json '.context += {date: "2025-10-09T01:00:00+02:00", commit: "<b>3333</b>"}
    | .rows[1].metrics.ns_per_op |= map(. * 4) | .rows[5].metrics.peak_rss_bytes[0] *= 1.5'
edit middle.json '.context += {date: "2025-10-08T12:00:00Z", commit: "2222bbbb"}'
cp last.json latest.json
expect_status 0 objbench report last.json run.json latest.json middle.json --out history
expect_text stdout "3 runs, from 2025-10-07 12:00 to 2025-10-08 23:00"
expect_line '^ +2 .* 2222bbbb '
expect_line '^glibc +\+100% +\+?0\.0%$'
expect_line '^pymalloc +\+?0\.0% +\+?0\.0%$'
expect_line '^glibc +\+50\.0%$'
expect_no_text stdout "Warning"
[[ ! -e history/results.json ]] || fail "different runs were pooled"
expect_text history/report.html "&lt;b&gt;3333"
expect_text history/history-ns-per-op-paired.svg "glibc"
expect_text history/history-ns-per-op-create.svg "create/b"
expect_text history/history-peak-rss-bytes-heap.svg "MiB"

expect_status 0 objbench report run.json last.json --arms glibc --workloads create/a
expect_line '^glibc +\+300%$'
expect_no_text stdout "pymalloc"
expect_status 0 objbench report run.json last.json --metrics freelist_hits
expect_text stdout "higher is better"

edit moved.json '.context += {cpu: "Example 2", huge_pages: "always"} | .arms[1].version = "2.40"' \
    last.json
expect_status 0 objbench report moved.json run.json middle.json
expect_line 'machines differ.*Example 1 from run 1, Example 2 from run 3'
expect_line 'huge-page modes differ'
expect_line 'versions differ.*2\.40 from run 3'

# A row that changed its work, failed or is absent leaves the mean of every run.
for change in '.rows[2, 3].checksum = "ff"' '.rows[3].error = "it crashed"' 'del(.rows[3])'; do
    edit gap.json "$change" middle.json
    expect_status 0 objbench report run.json gap.json last.json
    expect_line '^glibc +\+300% \(1 of 2\)'
done
edit resized.json '.rows[0, 1].checksum = "ff"' last.json
expect_status 0 objbench report run.json resized.json
expect_line 'input or checksum of create/a changed'
expect_line '^glibc +\+?0\.0% \(1 of 2\)'

edit redefined.json '.workloads[0].revision = 2' last.json
expect_status 0 objbench report run.json redefined.json
expect_line 'definition, input or checksum of create/a changed'
expect_line '^glibc +\+?0\.0% \(1 of 2\)'

edit one.json '.context["input.create/a"] = "1111"'
edit two.json '.context["input.create/a"] = "2222"' last.json
expect_status 0 objbench report one.json two.json
expect_line 'input or checksum of create/a changed'
expect_line '^glibc +\+?0\.0% \(1 of 2\)'

for change in '.context.paced = "yes"' '.context.scale = "0.1"' '.context.program = "python3 app.py"'; do
    edit unlike.json "$change" last.json
    expect_status 0 objbench report run.json middle.json unlike.json
    expect_text stdout "Run 3 is not drawn"
    expect_no_text stdout "+100%"
done

# The oldest commit was measured last, to find where a slowdown began.
# expect_commit_order FILE...: with the facts that `place` gave them.
expect_commit_order() {
    expect_status 0 objbench report "$@"
    expect_line '^ +1 .* first.json'
    expect_line '^glibc +\+100% '
}
# place FIRST LAST: what is known of the two commits.
place() {
    edit first.json ".context += {date: \"2025-12-01T00:00:00Z\"} + $1"
    edit second.json ".context += $2" last.json
}
noon='commit_date: "2025-10-01T12:00:00Z"'
place '{commit_date: "2025-10-01T13:00:00+02:00"}' "{$noon}"
expect_commit_order second.json first.json
place "{$noon, commit_depth: \"9\"}" "{$noon, commit_depth: \"10\"}"
expect_commit_order second.json first.json
place "{$noon}" "{$noon}"
expect_commit_order first.json second.json
# Results of 0.1.0 have only the commit's name.
git init -q .
for message in one two; do
    git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false \
        commit -q --allow-empty -m $message
done
place "{commit: \"$(git rev-parse --short HEAD^)\"}" "{commit: \"$(git rev-parse HEAD)-dirty\"}"
expect_commit_order second.json first.json

edit undated.json '.context.date = "last week"'
expect_status 2 objbench report run.json undated.json
expect_text stderr "undated.json: a history needs"
