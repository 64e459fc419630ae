#!/usr/bin/env bash
# The one rule for output folders: no other results, and no file of the user's, is ever lost.
# shellcheck source=tests/exports/runs.sh
source "$SOURCE_DIR/tests/exports/runs.sh"
need_gnuplot
small=(objbench run --arms glibc --workloads check/empty --quick --rounds 1 --measure time)

# unchanged_by FOLDER CAUSE COMMAND...
unchanged_by() {
    rm -rf before && cp -r "$1" before
    refused "${@:2}" --out "$1"
    diff -r before "$1" || fail "a refused command changed $1"
}

expect_status 0 "${small[@]}" --out measured
expect_json measured/results.json '.kind == "run"'
edit later.json '.context.date = "2025-10-08T12:00:00Z"'
unchanged_by measured "holds results of objbench run" objbench report run.json
unchanged_by measured "holds results of objbench run" objbench report run.json later.json
unchanged_by measured "holds results of objbench run" objbench compare run.json later.json
unchanged_by measured "holds results of objbench run" objbench sweep hash_cache --workloads pairs/divmod
cp -r "$SOURCE_DIR/tests/report/released/live" live
unchanged_by live "holds results of objbench live" "${small[@]}"
for name in report.html report.md results.json; do
    mkdir "own-$name" && echo mine >"own-$name/$name"
    unchanged_by "own-$name" "objbench did not write it" "${small[@]}"
done

# What took the place of our results is not ours to replace, whatever the folder's record says.
expect_status 0 objbench compare run.json later.json --out reused
cp run.json reused/results.json
unchanged_by reused "holds results of objbench run" objbench compare run.json later.json
rm reused/* && echo '{"benchmarks": []}' >reused/results.json
unchanged_by reused "objbench did not write it" objbench compare run.json later.json

# A redraw keeps what it cannot draw again, and what the first release kept stays ours to replace.
for kind in profile gate; do
    cp -r "$SOURCE_DIR/tests/report/released/$kind" "$kind"
    cp measured/report.html "$kind"
done
echo '![](a-flame.svg)' >profile/report.md
touch profile/{a-flame.svg,a.folded,mine.folded}
for kind in profile profile gate; do
    expect_status 0 objbench report "$kind" --out "$kind"
done
[[ -e profile/a-flame.svg ]] || fail "a flame graph was lost"
expect_json profile/.objbench-files '[.files[] | select(endswith(".folded"))] == ["a.folded"]'
expect_json gate/.objbench-files '.files | contains(["old.json", "new.json", "control.json"])'

# A report that would cover a file of the user's goes beside it.
mkdir drawing && echo mine >drawing/overview.svg
expect_status 0 objbench report run.json --out drawing
expect_equal "$(<drawing/overview.svg)" mine
expect_text stdout drawing/run-1/report.html

# Results that were copied into a folder do not make the files beside them objbench's.
mkdir copied && cp run.json copied/results.json && echo mine >copied/report.md
unchanged_by copied "objbench did not write it" objbench report copied
rm copied/report.md && cp drawing/run-1/{overview.svg,summary.csv} copied
expect_status 0 objbench report copied --out copied
expect_text stdout copied/report.html

# New results take the old ones' figures with them, with or without the folder's record.
for forget in true "rm again/.objbench-files"; do
    rm -rf again
    expect_status 0 objbench report run.json --out again
    expect_status 0 objbench report run.json --format bencher --out again
    echo mine >again/mine.svg
    [[ -e again/rss.svg ]] || fail "there is no figure to go stale"
    $forget
    expect_status 0 "${small[@]}" --out again
    [[ ! -e again/rss.svg && -e again/mine.svg && -e again/bencher.json ]] || fail "$(ls again)"
done

# The first release kept no record, and what it drew or exported can be written again.
exports=(objbench report run.json --arms glibc --format
    "google-benchmark,pyperf,bencher,github-smaller,github-bigger" --out first)
for _ in 1 2; do
    expect_status 0 objbench report run.json --out first
    expect_status 0 "${exports[@]}"
    rm first/.objbench-files
done
echo '{"mine": {"latency": {"value": 1}}}' >first/bencher.json
unchanged_by first "objbench did not write it" objbench report run.json --format bencher

# A link stays, and its target is replaced.
mv measured/summary.csv shared.csv && : >shared.csv && ln -s ../shared.csv measured/summary.csv
expect_status 0 objbench report measured --out measured
[[ -L measured/summary.csv ]] || fail "the link was replaced"
expect_text shared.csv check/empty

# On a full disk the summary is still printed, and when nobody reads it the files are still written.
ln -sf /dev/full measured/report.html
expect_status 3 "${small[@]}" --out measured
expect_text stdout check/empty
expect_text stderr "No space left"
"${small[@]}" --out unread 2>&1 | true || true
expect_json unread/results.json .complete

# `latest` moves only to whole results.
expect_status 0 "${small[@]}"
first=$(readlink results/latest)
expect_status 3 objbench run --arms glibc --workloads check/crash --quick --rounds 1 --measure time
expect_equal "$(readlink results/latest)" "$first"

# Inputs count by content: not by name, and not by how a file was saved.
printf '(1, "a b")\n2\n' >a.keys
printf '\xef\xbb\xbf# note\r\n( 1,'"'a b'"')\r\n\r\n2' >same.keys
printf '(1, "ab")\n2\n' >other.keys
shard_on() {
    expect_status 0 objbench run --arms glibc --keys "$1.keys" --measure memory --shard "$2/2" --out "$1"
}
shard_on a 1 && shard_on same 2 && shard_on other 2
expect_status 0 objbench report a same
expect_status 3 objbench report a other
expect_text stderr "their input files differ"
