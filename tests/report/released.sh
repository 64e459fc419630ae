#!/usr/bin/env bash
# What version 0.1.0 stored opens for ever. The files in released/ are its own: never edit them.
# shellcheck disable=SC2016
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
cp -r "$SOURCE_DIR/tests/report/released" .

# redraw KIND TEXT: the page holds the text, and comes out the same from the copy of the results.
redraw() {
    expect_status 0 objbench report "released/$1" --out "$1"
    expect_json "$1/results.json" ".kind == \"$1\""
    expect_text "$1/report.md" "$2"
    cp "$1/report.md" first.md
    expect_status 0 objbench report "$1" --out "$1"
    cmp first.md "$1/report.md"
}
redraw run "What freelists buy"
redraw live "Keep the default"
redraw sweep "freelist.int"
redraw profile "pairs/divmod"
redraw gate "1 unresolved, 8 unchanged"
expect_status 4 objbench compare released/gate/{old,new}.json
redraw keys "4 keys, 4 distinct"

# Its negative RSS is kept in the file, named in a warning, and shown nowhere.
expect_equal "$(jq -cS .rows run/results.json)" "$(jq -cS .rows released/run/results.json)"
expect_text run/report.md 'cannot be right and are left out, such as `after_purge_rss_bytes` of `keys/dedup`'
expect_no_text run/summary.csv ",-"
expect_status 0 objbench report released/run --format bencher
expect_no_text stdout ": -"
