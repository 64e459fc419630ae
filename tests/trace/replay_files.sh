#!/usr/bin/env bash
# A damaged or foreign trace is refused before anything is measured. Needs no Python.
# shellcheck source=../support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
sample=$SOURCE_DIR/tests/trace/sample-v1.trace
run=(objbench run --arms pymalloc --measure memory --out out --trace)

# unreadable FILE TEXT
unreadable() {
    refused "$2" objbench run --arms pymalloc --measure memory --out never --trace "$1"
    expect_text stderr "$1"
}

# overwritten OFFSET: the sample with other bytes there.
overwritten() {
    cat "$sample" >damaged.trace
    printf 'xyz' | dd of=damaged.trace bs=1 seek="$1" conv=notrunc status=none
    echo damaged.trace
}

unreadable missing.trace "No such file"
: >empty.trace
unreadable empty.trace "is empty"
unreadable "$SOURCE_DIR/tests/trace/sample.py" "not an objbench trace"
gzip <"$sample" >app.trace.gz
unreadable app.trace.gz "not an objbench trace"
mkfifo pipe.trace
unreadable pipe.trace "not a regular file"
unreadable "$(overwritten 8)" "format version"
unreadable "$(overwritten 20)" "its header fails its checksum"
unreadable "$(overwritten 50)" "has a header that fails its checksum"
unreadable "$(overwritten 5000)" "chunk 0, at byte 40, fails its checksum"
head -c 5000 "$sample" >short.trace
unreadable short.trace "truncated before its first complete chunk"
cat "$sample" "$sample" >twice.trace
unreadable twice.trace "damaged"
sed 's/$/\r/' "$sample" >sent-as-text.trace
unreadable sent-as-text.trace "damaged"

head -c -5 "$sample" >'cut <b>.trace'
expect_status 0 "${run[@]}" 'cut <b>.trace'
expect_text stderr "the file is truncated"
expect_text out/report.html "trace/cut &lt;b&gt;"
expect_no_text out/report.html "cut <b>"

# The bundled recordings are whole, and within their 5 MB.
rm -r out
expect_status 0 objbench run --arms pymalloc --measure memory --out out --workloads trace
expect_json out/results.json 'first(.. | .traces? | objects) | length == 3 and
    all(.warning == null and .has_values) and (map(.file_bytes) | add) < 5e6'
