#!/usr/bin/env bash
# Redrawing one run, bad input, and the promise that no input is replaced.
# shellcheck source=tests/exports/runs.sh
source "$SOURCE_DIR/tests/exports/runs.sh"

folder="a 'b' \"c\""
expect_status 0 objbench report run.json --out "$folder"
expect_text stdout "$folder/report.html"
expect_equal "$(jq -cS .rows "$folder/results.json")" "$(jq -cS .rows run.json)"
expect_text "$folder/summary.csv" "create/a,glibc,20,"

# In place, the pages are drawn again and the input keeps every byte.
edit "$folder/results.json" '.from_a_later_version = 1'
cp "$folder/results.json" before.json
rm "$folder/report.html"
expect_status 0 objbench report "$folder" --out "./$folder/"
cmp before.json "$folder/results.json"
expect_text "$folder/report.html" "create/a"

# A Windows copy is the same run.
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' run.json; } >windows.json
expect_equal "$(objbench report windows.json --format bencher)" \
    "$(objbench report run.json --format bencher)"

mkdir kept
refuse_to_replace() {
    local name=$1 source=$2
    shift 2
    cp "$source" "kept/$name"
    expect_status 2 objbench report "kept/$name" "$@" --out kept
    expect_text stderr "name another folder"
    cmp "$source" "kept/$name"
    expect_equal "$(ls kept)" "$name"
    rm "kept/$name"
}
shard 1.json 1 && shard 2.json 2 && shard 3.json 3
edit later.json '.context.date = "2025-10-08T12:00:00Z"'
refuse_to_replace results.json 1.json 2.json 3.json
refuse_to_replace results.json run.json later.json
refuse_to_replace report.md run.json
refuse_to_replace bencher.json run.json --format pyperf,bencher

edit live.json '.context.program = "python3 app.py"'
expect_status 2 objbench report live.json
expect_status 0 objbench report live.json --format bencher

mkdir sweep && cp run.json sweep/results.json && echo "its own page" >sweep/report.html
expect_status 2 objbench report sweep --out sweep
expect_text sweep/report.html "its own page"

refuse() {
    local message=$1
    shift
    expect_status 2 objbench report "$@"
    expect_text stderr "$message"
    [[ ! -e out && ! -s stdout ]] || fail "there is output after: $message"
}
head -c 300 run.json >cut.json
refuse "report takes" --out out
refuse "absent.json" run.json absent.json --out out
refuse "cut.json:" cut.json --out out
refuse "objbench compare" "$SOURCE_DIR/tests/exports/google-benchmark-1.7.1.json" --out out
refuse "google-benchmark, pyperf" run.json --format csv --out out
refuse "no format ''" run.json --format '' --out out
refuse "need --out" run.json --format pyperf,bencher
refuse "hold 2 runs" run.json later.json --format pyperf --out out
refuse "matches 'jemalloc'" run.json --format pyperf --arms glibc,jemalloc --out out
refuse "matches 'set/*'" run.json later.json --workloads 'set/*' --out out
refuse "for --format and for a history" run.json --arms glibc --out out
refuse "run.json/out" run.json --out run.json/out
mapfile -t many < <(yes run.json | head -1001)
refuse "limit of 1000" "${many[@]}"
