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

mkdir sweep && cp run.json sweep/results.json && echo "its own page" >sweep/report.html
expect_status 2 objbench report sweep --out sweep
expect_text sweep/report.html "its own page"

head -c 300 run.json >cut.json
refused "report takes" objbench report --out never
refused "absent.json" objbench report run.json absent.json --out never
refused "cut.json:" objbench report cut.json --out never
refused "objbench compare" objbench report "$SOURCE_DIR/tests/exports/google-benchmark-1.7.1.json" --out never
refused "google-benchmark, pyperf" objbench report run.json --format csv --out never
refused "no format ''" objbench report run.json --format '' --out never
refused "need --out" objbench report run.json --format pyperf,bencher
refused "hold 2 runs" objbench report run.json later.json --format pyperf --out never
refused "matches 'jemalloc'" objbench report run.json --format pyperf --arms glibc,jemalloc --out never
refused "matches 'set/*'" objbench report run.json later.json --workloads 'set/*' --out never
refused "for --format and for a history" objbench report run.json --arms glibc --out never
refused "run.json/out" objbench report run.json --out run.json/out
mapfile -t many < <(yes run.json | head -1001)
refused "limit of 1000" objbench report "${many[@]}"

# Figures that cannot be true.
while IFS='|' read -r cause change; do
    edit untrue.json "$change"
    refused "$cause" objbench report untrue.json --out never
done <<'EOF'
'create/a' on 'glibc': ns_per_op is -20|.rows[1].metrics.ns_per_op[1] = -20
peak_rss_bytes is -4096|.rows[1].metrics.peak_rss_bytes = [-4096]
allocator_calls_per_op is -1|.rows[1].metrics.allocator_calls_per_op = [-1]
after_purge_rss_bytes is -9000|.rows[1].metrics += {after_purge_rss_bytes: [-9000], startup_rss_bytes: [8192]}
is 0a on 'pymalloc' and ff on 'glibc'|.rows[1].checksum = "ff"
the arm 'ghost'|.rows[1].arm = "ghost"
the kind 'later'|.kind = "later"
EOF
edit untrue.json '.rows[1].checksum = "ff"' later.json
refused "did different work" objbench report run.json untrue.json --out never
refused "did different work" objbench compare untrue.json later.json --out never
edit true.json '.rows[1].metrics += {after_purge_rss_bytes: [-4096], startup_rss_bytes: [8192]}
    | .arms[1].checksum_class = "another hash" | .rows[1].checksum = "ff"'
expect_status 0 objbench report true.json --out true
expect_text true/summary.csv ",-4096,"
