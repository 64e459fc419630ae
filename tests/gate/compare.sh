#!/usr/bin/env bash
# objbench compare, on other tools' JSON and on our own.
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
shape='{format, version, exit_status, rows: [.rows[] | {workload, verdict, unit, better}]}'
expect_equal "$(jq "$shape" "$out/verdicts.json")" "$(jq "$shape" "$samples/verdicts-v1.json")"
expect_equal "$(jq -s '[.[].rows] | transpose | map((.[0] | keys) - (.[1] | keys)) | add | length' \
    "$samples/verdicts-v1.json" "$out/verdicts.json")" 0
expect_text stdout cpu_time

# Verdicts are redrawn as they were, and so are those of the first release.
expect_status 0 objbench report "$out" --out redrawn
for file in report.md junit.xml verdicts.json; do
    cmp "$out/$file" "redrawn/$file" || fail "$file is redrawn differently"
done
expect_status 0 objbench report "$samples/verdicts-v1.json" --out released
expect_text released/report.md "Failed: 2 regressed"
expect_text released/report.md "+22.2%"
expect_status 2 objbench compare "$out" redrawn

# Markup in a name stays text.
for file in "$out"/{report.html,report.md,summary.md,junit.xml} step.md; do
    expect_text "$file" "&lt;img src=x"
    expect_no_text "$file" "<img src=x"
done
expect_equal "$(head -1 step.md)" "earlier text"
expect_equal "$(xmllint --xpath 'concat(count(//testcase), " ", count(//failure), " ",
    count(//skipped), " ", //testsuite/@failures)' "$out/junit.xml")" "9 2 4 2"
need_gnuplot
xmllint --noout --nonet "$out/changes-time.svg"
expect_text "$out/changes-time.svg" tiny

# Thresholds, filters and --strict.
expect_status 0 objbench compare "$old" "$new" --threshold time=25 --threshold 'time:<img*=off'
expect_status 1 objbench compare "$old" "$new" --threshold 'time:<img*=off'
expect_status 4 objbench compare "$old" "$new" --workloads once --threshold time:tiny=1
expect_text stdout "Not judged"
expect_status 4 objbench compare "$old" "$new" --workloads once --strict
expect_status 1 objbench compare "$old" "$new" --workloads units,once --strict
expect_status 2 objbench compare "$old" "$new" --workloads nothing

# What was not compared, or not as the user meant, never passes.
for mistake in "--workloads units,Tiny" "--workloads ," "--arms pymalloc" "--threshold rss=5" \
    "--threshold time:units,typo=1" "--threshold time:typo=off" "--threshold rat=5:higher"; do
    # shellcheck disable=SC2086
    expect_status 2 objbench compare "$old" "$new" $mistake
    expect_no_text stdout Passed
done
expect_status 4 objbench compare "$old" "$new" --workloads fresh
expect_text stdout "Not judged"
expect_status 4 objbench compare "$old" "$new" --workloads fresh --strict --out fresh
expect_equal "$(xmllint --xpath 'count(//failure)' fresh/junit.xml)" 1
expect_status 4 objbench compare "$old" "$old" --workloads units
expect_text stdout "the same file"
expect_no_text stdout Passed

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
expect_status 1 objbench compare gone.json waits.json --out waits
expect_verdict waits a time unchanged
expect_verdict waits a wall_time regressed
expect_status 1 objbench compare gone.json waits.json --real-time

# entry FILE MEMBERS: one benchmark, run once, as Google Benchmark does by default.
entry() { echo "{\"benchmarks\": [{\"name\": \"a\", $2}]}" >"$1"; }
entry once.json '"cpu_time": 10, "allocs": 10, "items_per_second": 9.5e3, "x": inf, "y": -nan'
entry slow.json '"cpu_time": 88.7, "allocs": 11, "items_per_second": 2.5e3, "x": -inf, "y": nan'
expect_status 1 objbench compare once.json slow.json
expect_status 4 objbench compare once.json slow.json --few-samples-limit 10
expect_no_text stdout Passed

# Counters, in the direction that is named.
counters=(objbench compare once.json slow.json --threshold time=off --out counters)
expect_status 1 "${counters[@]}" --threshold allocs=5:lower --threshold items_per_second=5:higher
expect_verdict counters a allocs regressed
expect_verdict counters a items_per_second regressed
expect_status 0 "${counters[@]}" --threshold allocs=15:lower --threshold items_per_second=5:lower
expect_verdict counters a allocs unchanged
expect_verdict counters a items_per_second improved
expect_status 2 "${counters[@]}" --threshold allocs=5
expect_text stderr "allocs=5:lower"

# pyperf, plain and gzipped. Each process is one sample.
gzip -c "$samples/pyperf-new.json" >pyperf.json.gz
expect_status 1 objbench compare "$samples/pyperf-old.json" pyperf.json.gz --out pyperf
expect_verdict pyperf nbody time regressed
expect_verdict pyperf startup time unchanged
expect_verdict pyperf footprint peak_rss regressed
expect_json pyperf/verdicts.json '.rows[0] | .samples == 3 and (.change_percent | round) == 25
    and (.old / 1e6 | round) == 80'
head -c 100 pyperf.json.gz >cut.json.gz
expect_status 2 objbench compare "$samples/pyperf-old.json" cut.json.gz
expect_text stderr truncated
expect_status 2 objbench compare "$old" pyperf.json.gz

# Traced bytes are exact, so the floor of RSS does not apply. Version 5 of the format has other names.
traced() {
    jq -n "{version: 5, benchmarks: [{common_metadata: {name: \"a\", unit: \"byte\"},
        runs: [range(3) | {samples: [$1 + .]}]}]}"
}
expect_status 1 objbench compare <(traced 100000) <(traced 300000)
expect_text stdout "+200%"

# pytest-benchmark and hyperfine wrote these samples. In NEW, one benchmark of two takes 3 times as long.
for tool in pytest-benchmark hyperfine; do
    expect_status 1 objbench compare "$samples/$tool"-{old,new}.json --out $tool
    expect_json $tool/verdicts.json '[.rows[].verdict] == ["regressed", "unchanged"]'
done
# The means of the files, to within the trimming.
expect_json pytest-benchmark/verdicts.json ".rows[0] | .workload == \"test_jobs.py::test_grows\"
    and (.old / 1e9 / $(jq '.benchmarks[0].stats.mean' "$samples/pytest-benchmark-old.json") - 1 | fabs) < 0.02"
expect_json hyperfine/verdicts.json \
    "(.rows[0].new / 1e9 / $(jq '.results[0].mean' "$samples/hyperfine-new.json") - 1 | fabs) < 0.02"
# --benchmark-save keeps no rounds.
jq 'del(.benchmarks[].stats.data)' "$samples/pytest-benchmark-new.json" >saved.json
expect_status 1 objbench compare "$samples/pytest-benchmark-old.json" saved.json --out saved
expect_json saved/verdicts.json '[.rows[].verdict] == ["regressed", "unchanged"]'
jq '.results[0].exit_codes[1] = 1' "$samples/hyperfine-old.json" >gave-up.json
expect_status 3 objbench compare "$samples/hyperfine-old.json" gave-up.json

# timed COMMAND TIMES...: hyperfine's file, with the same times for as many other commands as $others.
timed() {
    jq -n --arg command "$1" "{results: ([{\$command, times: [$2]}]
        + [range(${others:-0}) | {command: \"other \(.)\", times: [100, 101, 99]}])}"
}
expect_status 1 objbench compare <(timed ./old 1,1,1) <(timed './new --token=hunter2hunter2' 2,2,2)
expect_no_text stdout hunter2
# However wide, an interval that lies past the threshold has regressed. One that spans it is no pass.
expect_status 1 objbench compare <(others=20 timed job 100,101,99) <(others=20 timed job 800,900,3000)
GITHUB_STEP_SUMMARY=noisy.md expect_status 4 objbench compare <(timed job 100,101,99) \
    <(timed job 60,100,170) --out noisy
for file in stdout noisy.md noisy/{report.html,report.md,summary.md}; do
    expect_text "$file" "Not judged: 1 unresolved"
done
expect_json noisy/verdicts.json '.exit_status == 4 and has("not_judged")'
expect_equal "$(xmllint --xpath 'string(//failure/@type)' noisy/junit.xml)" "not judged"

# Files as they are saved, cut short, or of another kind.
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$new"; } >windows.json
expect_status 1 objbench compare "$old" windows.json --out windows
expect_equal "$(jq .rows windows/verdicts.json)" "$(jq .rows "$out/verdicts.json")"
head -5 "$new" >cut.json
expect_status 2 objbench compare "$old" cut.json
grep -qE 'cut.json:[56]:[0-9]+: .' stderr || fail "no position in: $(cat stderr)"
{ echo "Running ./bench" && cat "$new"; } >console.json
expect_status 2 objbench compare "$old" console.json
expect_text stderr --benchmark_out
jq -nc '{benchmarks: [range(60000) | {name: "a", cpu_time: 1, b: {}, c: {}}]}' >heavy.json
# A sanitizer needs more address space than this.
(ulimit -v 60000 && expect_status 2 "$BUILD_DIR/bin/objbench" compare heavy.json "$new")
expect_text stderr "out of memory"
echo '{"results": []}' >foreign.json
expect_status 2 objbench compare foreign.json "$new"
expect_text stderr 'no "benchmarks" array'

# The summary stays within GitHub's limit, however much there is to say and however often.
jq -n '{benchmarks: [range(4000) | {name: "\(.)\("<&>" * 80)", cpu_time: 1}]}' >many.json
for _ in 1 2 3; do
    GITHUB_STEP_SUMMARY=large.md expect_status 4 objbench compare many.json many.json
done
(($(wc -c <large.md) < 1048576)) || fail "the summary is too large"
expect_equal "$(grep -c '^## Not judged: 4000 unresolved' large.md)" 3

# Our own results.
expect_status 0 objbench run --quick --arms pymalloc --workloads 'create/tuple/3' --out run
expect_status 4 objbench compare run run/results.json --out same
expect_equal "objbench $(jq -r .context.objbench_version same/results.json)" "$(objbench --version)"
expect_verdict same create/tuple/3 checksum unchanged
jq '.context.huge_pages = "other" | .arms[0].version = "0" | .rows[0].checksum = "00"' \
    run/results.json >edited.json
expect_status 1 objbench compare run edited.json --out edited
expect_verdict edited create/tuple/3 checksum regressed
expect_text stdout "The huge-page modes differ"
expect_text stdout "The versions differ: pymalloc"
expect_status 2 objbench compare run "$new"

# A row that stands for another arm's was not timed, which is no gap.
jq '.rows[0] |= (.same_as = "glibc" | del(.metrics.ns_per_op))' run/results.json >untimed.json
expect_status 0 objbench compare run untimed.json --threshold rss=1000 --strict

# Different work is not judged.
jq '.context.program = "python a.py"' run/results.json >a.json
jq '.context.program = "python b.py"' run/results.json >b.json
jq '.context.paced = "yes"' a.json >paced.json
for other in "b.json programs" "paced.json paces of replay"; do
    expect_status 4 objbench compare a.json "${other%% *}"
    expect_text stdout "The ${other#* } differ"
    expect_text stdout "Not judged"
done

# One reading of RSS after freeing proves nothing on an arm that purges on a timer, whichever part of
# it does.
[[ -x $BUILD_DIR/libexec/objbench/objbench-run-jemalloc ]] || skip "no jemalloc"
expect_status 0 objbench run --quick --measure memory --workloads create/tuple/3 --out purging \
    --arms pymalloc,jemalloc,pymalloc:beneath=jemalloc,pymalloc:purge_pools_ms=100
jq '.rows[].metrics |= (.after_free_rss_bytes |= map(. + 8e6) | .peak_rss_bytes |= map(. + 8e6))' \
    purging/results.json >kept.json
expect_status 1 objbench compare purging kept.json --threshold peak_rss=off --out kept
expect_json kept/verdicts.json '[.rows[] | select(.metric == "after_free_rss") | {(.arm): .verdict}]
    | add == {pymalloc: "regressed", jemalloc: "inconclusive",
              "pymalloc:beneath=jemalloc": "inconclusive",
              "pymalloc:purge_pools_ms=100": "inconclusive"}'
