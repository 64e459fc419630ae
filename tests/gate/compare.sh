#!/usr/bin/env bash
# objbench compare, on Google Benchmark's JSON and on our own.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=tests/gate/verdicts.sh
source "$SOURCE_DIR/tests/gate/verdicts.sh"
samples=$SOURCE_DIR/tests/gate/samples
old=$samples/gbench-old.json new=$samples/gbench-new.json

# Bare NaN and Infinity, aggregates, complexity fits, units, clocks and times of 0.
echo "earlier text" >step.md
GITHUB_STEP_SUMMARY=step.md expect_status 1 objbench compare "$old" "$new" --out "o u't"
out="o u't"
expect_verdict "$out" tiny time regressed
expect_verdict "$out" units time unchanged
expect_verdict "$out" aggregates time improved
expect_verdict "$out" waits/real_time time unchanged
expect_verdict "$out" once time inconclusive
expect_verdict "$out" optimised_away time inconclusive
expect_verdict "$out" never "" inconclusive
expect_verdict "$out" fresh "" added
expect_json "$out/verdicts.json" '(.rows | length) == 9 and .rows[0].samples == 3'
expect_text stdout "+22.2%"
expect_text stdout "Too few samples to judge 1 row"
expect_text stdout "The machines differ: host is alpha in OLD and beta in NEW"
expect_text stdout "The versions differ: library_version"
expect_no_text stdout mhz_per_cpu
shape='{format, version, exit_status, rows: [.rows[] | {workload, verdict, unit, better, keys: keys}]}'
expect_equal "$(jq "$shape" "$out/verdicts.json")" "$(jq "$shape" "$samples/verdicts-v1.json")"

# Markup in a name stays text.
for file in "$out"/{report.html,report.md,summary.md,junit.xml} step.md; do
    expect_text "$file" "&lt;img src=x"
    expect_no_text "$file" "<img src=x"
done
expect_equal "$(head -1 step.md)" "earlier text"
expect_equal "$(xmllint --xpath 'concat(count(//testcase), " ", count(//failure), " ",
    count(//skipped), " ", //testsuite/@failures)' "$out/junit.xml")" "9 2 4 2"
if command -v gnuplot >/dev/null; then
    xmllint --noout --nonet "$out/changes-time.svg"
    expect_text "$out/changes-time.svg" tiny
fi

# Thresholds, filters and --strict.
expect_status 0 objbench compare "$old" "$new" --threshold time=25 --threshold 'time:<img*=off'
expect_status 1 objbench compare "$old" "$new" --threshold 'time:<img*=off'
expect_status 0 objbench compare "$old" "$new" --workloads once --threshold time:typo=1
expect_text stdout "Not judged"
expect_text stdout "time:typo=1 matches no workload"
expect_status 1 objbench compare "$old" "$new" --workloads once --strict
expect_status 1 objbench compare "$old" "$new" --workloads units,waits --threshold time=0.0 --strict
expect_status 2 objbench compare "$old" "$new" --workloads nothing

# bench FILE ENTRY...: a file with no context, in which "a" is fine and "b" is as given.
bench() {
    local a='{"name": "a", "real_time": 5, "cpu_time": 5}'
    echo "{\"benchmarks\": [$a, $a, $a${2:+, $2}]}" >"$1"
}
bench fine.json '{"name": "b", "real_time": 5, "cpu_time": 5}'
bench gone.json
bench error.json '{"name": "b", "cpu_time": 0, "error_occurred": true, "error_message": "x\u0001y"}'
bench skipped.json '{"name": "b", "cpu_time": 0, "skipped": true}'
for broken in gone error skipped; do
    expect_status 3 objbench compare fine.json $broken.json --out $broken
    expect_verdict $broken b "" failed
    expect_equal "$(xmllint --xpath 'count(//error)' $broken/junit.xml)" 1
done
expect_text stdout "NEW has no context"
expect_status 3 objbench compare error.json error.json
sed 's/"real_time": 5/"real_time": 9/g' gone.json >waits.json
expect_status 0 objbench compare gone.json waits.json
expect_status 1 objbench compare gone.json waits.json --real-time

# Files as they are saved, cut short, or of another kind.
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$new"; } >windows.json
expect_status 1 objbench compare "$old" windows.json --out windows
expect_equal "$(jq .rows windows/verdicts.json)" "$(jq .rows "$out/verdicts.json")"
head -5 "$new" >cut.json
expect_status 2 objbench compare "$old" cut.json
grep -qE 'cut.json:[56]:[0-9]+: .' stderr || fail "no position in: $(cat stderr)"
echo '{"results": []}' >foreign.json
expect_status 2 objbench compare foreign.json "$new"
expect_text stderr 'no "benchmarks" array'

# The summary stays within GitHub's limit, however much there is to say and however often.
jq -n '{benchmarks: [range(4000) | {name: "\(.)\("<&>" * 80)", cpu_time: 1}]}' >many.json
for _ in 1 2 3; do
    GITHUB_STEP_SUMMARY=large.md expect_status 0 objbench compare many.json many.json
done
(($(wc -c <large.md) < 1048576)) || fail "the summary is too large"
expect_equal "$(grep -c '^## Not judged: 4000 inconclusive' large.md)" 3

# Our own results.
expect_status 0 objbench run --quick --arms pymalloc --workloads 'create/tuple/3' --out run
expect_status 0 objbench compare run run/results.json --out same
expect_verdict same create/tuple/3 checksum unchanged
jq '.context.huge_pages = "other" | .arms[0].version = "0" | .rows[0].checksum = "00"' \
    run/results.json >edited.json
expect_status 1 objbench compare run edited.json --out edited
expect_verdict edited create/tuple/3 checksum regressed
expect_text stdout "The huge-page modes differ"
expect_text stdout "The versions differ: pymalloc"
expect_status 2 objbench compare run "$new"
