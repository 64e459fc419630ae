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
unchanged_by live "has no record" "${small[@]}"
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

# A folder without a record is read, but nothing in it is replaced.
cp -r "$SOURCE_DIR/tests/report/released/profile" profile
cp measured/report.html profile
unchanged_by profile "has no record" objbench report profile
expect_status 0 objbench report profile --out redrawn

# A report that would cover a file of the user's goes beside it.
mkdir drawing && echo mine >drawing/overview.svg
expect_status 0 objbench report run.json --out drawing
expect_equal "$(<drawing/overview.svg)" mine
expect_text stdout drawing/run-1/report.html

# Results that were copied into a folder do not make the files beside them objbench's.
mkdir copied && cp run.json copied/results.json && echo mine >copied/report.md
unchanged_by copied "objbench did not write it" objbench report copied
rm copied/report.md
expect_status 0 objbench report copied --out copied
expect_text stdout copied/report.html

# New results take the old ones' figures with them.
expect_status 0 objbench report run.json --out again
expect_status 0 objbench report run.json --format bencher --out again
echo mine >again/mine.svg
[[ -e again/rss.svg ]] || fail "there is no figure to go stale"
expect_status 0 "${small[@]}" --out again
[[ ! -e again/rss.svg && -e again/mine.svg && -e again/bencher.json ]] || fail "$(ls again)"

mkdir first
echo '{"mine": {"latency": {"value": 1}}}' >first/bencher.json
unchanged_by first "objbench did not write it" objbench report run.json --format bencher

# A link stays, and its target is replaced.
mv measured/summary.csv shared.csv && : >shared.csv && ln -s ../shared.csv measured/summary.csv
expect_status 0 objbench report measured --out measured
[[ -L measured/summary.csv ]] || fail "the link was replaced"
expect_text shared.csv check/empty

# On a full disk the summary is still printed, and when nobody reads it the files are still written.
# No file is replaced unless all are.
ln -sf /dev/full measured/summary.csv
rm -r before && cp -a measured before
expect_status 3 "${small[@]}" --out measured
expect_text stdout check/empty
expect_text stderr "No space left"
diff -r --no-dereference before measured || fail "a failed write changed the folder"
"${small[@]}" --out unread 2>&1 | true || true
expect_json unread/results.json .complete

# A second command may not write where one is at work.
objbench live --arms glibc --rounds 1 --out busy -- \
    sh -c 'touch started; until [ -e go ]; do sleep 0.01; done' </dev/null >/dev/null 2>&1 &
timeout 60 sh -c 'until [ -e started ]; do sleep 0.01; done'
refused "another objbench is writing" "${small[@]}" --out busy
refused "another objbench is writing" objbench report run.json --out busy
refused "another objbench is writing" objbench report run.json --format bencher --out busy
kill $!
wait $! || (($? == 3))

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
