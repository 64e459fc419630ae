#!/usr/bin/env bash
# Predicted beside real, and the shape of live.json.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_python
exec </dev/null

# Each step makes an int and a pair, and frees both: four calls, unless freelists take them.
cat >app.py <<'PY'
import sys
kept = [bytearray(b"x") * 4000 for _ in range(4000)]
for i in range(1000, 1000 + int(sys.argv[1])):
    pair = (i, None)
PY
expect_status 0 objbench record --no-values -o app.trace -- "$PYTHON" -S app.py 20000
expect_status 0 objbench live --trace app.trace --arms pymalloc-nofreelist,cpython-mimalloc \
    --rounds 2 --out out -- "$PYTHON" -S app.py 20000
expect_json out/live.json '.arms | map(has("prediction")) == [true, true, false]'
expect_json out/live.json '.arms[0].prediction | (.allocator_calls.error | fabs) < 0.02 and
    (.peak_rss_bytes.error | fabs) < 0.1 and .peak_rss_bytes.real > 16e6'
expect_json out/live.json '.explained_share > 0.5 and .explained_share < 1'
expect_text out/report.html 'Predicted beside real'
expect_no_text stdout 'record it again'
need_gnuplot
for figure in changes timeline predicted-peak; do
    expect_text "out/live-$figure.svg" '<svg'
done

# Every field of the committed sample is still written, but for those that depend on a winner.
fields() {
    jq -r 'del(.recommendations[]) | paths(type != "object" and type != "array") |
        map(strings) | join(".")' "$1" | sort -u
}
expect_equal "$(comm -13 <(fields out/live.json) <(fields "$SOURCE_DIR/tests/live/live-v1.json"))" ''
expect_json out/live.json ".version == $(jq .version "$SOURCE_DIR/tests/live/live-v1.json")"

expect_status 0 objbench live --trace app.trace --unpaced --arms pymalloc-nofreelist --rounds 1 \
    --out more -- "$PYTHON" -S app.py 30000
# Start-up varies by a call or two.
expect_more_calls() {
    local path=".arms[$1].real.allocator_calls.value"
    expect_json more/live.json "$path - $(jq "$path" out/live.json) - $2 | fabs < 20"
}
expect_more_calls 0 0
expect_more_calls 1 40000

expect_status 0 objbench live --trace app.trace --unpaced --arms pymalloc --rounds 1 --out other \
    -- "$PYTHON" -S -c pass
expect_text stdout 'record it again'
expect_json other/live.json 'all(.arms[]; has("prediction") | not)'

# A trace that misses most of the memory predicts nothing.
program='import mmap; m = mmap.mmap(-1, 64 << 20); m[::4096] = bytes(16384)'
expect_status 0 objbench record -o missed.trace -- "$PYTHON" -S -c "$program"
expect_status 0 objbench live --trace missed.trace --unpaced --arms pymalloc --rounds 1 --out missed \
    -- "$PYTHON" -S -c "$program"
expect_text stdout 'There is no prediction: the replay explains only'
expect_no_text missed/report.md 'Predicted beside real'
expect_json missed/live.json 'all(.arms[]; has("prediction") | not) and (has("ordering") | not)'

# Written pages of a mapped file, like an extension module's data, are no part of the heap.
truncate -s 32M data
cat >>app.py <<'PY'
import mmap
with open("data", "rb") as file:
    copy = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
for offset in range(0, len(copy), 4096):
    copy[offset] = 1
PY
expect_status 0 objbench record --no-values -o app.trace -- "$PYTHON" -S app.py 1
expect_status 0 objbench live --trace app.trace --unpaced --arms pymalloc --rounds 1 --out mapped \
    -- "$PYTHON" -S app.py 1
expect_json mapped/live.json '.arms[0].prediction.peak_rss_bytes.error | fabs < 0.1'
expect_status 0 objbench run --trace app.trace --arms pymalloc --measure memory --out replayed
expect_json replayed/results.json '.sections.traces[].memory.outside_bytes / 1048576 | . > 32 and . < 48'
