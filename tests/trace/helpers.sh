# shellcheck shell=bash
# Shared by the tests that record a real interpreter.
# shellcheck source=../support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_python

# Programs make instances of Marker, so that a trace can be held to a known count.
marker='
import os, sys
class Marker: __slots__ = ()
def mark(count): return [Marker() for _ in range(count)]
'

# record STATUS CODE [OPTIONS...]: records this code into app.trace.
record() {
    expect_status "$1" objbench record -o app.trace "${@:3}" -- "$PYTHON" -S -c "$marker$2"
}

# replay [OPTIONS...]: replays app.trace. Leaves its summary in summary.json and its row in row.json.
# shellcheck disable=SC2120
replay() {
    rm -rf out
    expect_status 0 objbench run --trace app.trace --arms pymalloc --measure memory --out out "$@"
    jq 'first(.. | .traces? | objects)["trace/app"]' out/results.json >summary.json
    jq 'first(.. | objects | select(has("metrics")))' out/results.json >row.json
}

# expect_markers COUNT: replays app.trace, which must be whole.
expect_markers() {
    replay
    expect_json summary.json '.warning == null'
    expect_equal "$(markers)" "$1"
}

markers() {
    jq '.types[] | select(.name == "Marker") | .count' summary.json
}

# expect_cut_short TEXT: app.trace replays, with this warning on the terminal and in the report.
expect_cut_short() {
    replay
    expect_text stderr "$1"
    expect_text out/report.html "$1"
}

# await FILE: waits for a program in the background to make it.
await() {
    for _ in {1..1200}; do
        [[ -e $1 ]] && return
        sleep 0.05
    done
    fail "no $1 after a minute"
}

# total MEMBER CONDITION: sums that member over the rows of sites.json, the output of list_sites.
total() {
    jq -s "map(select($2).$1) | add // 0" sites.json
}
