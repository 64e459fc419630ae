#!/usr/bin/env bash
# The keys workloads on awkward files. A run fails unless every arm gives the same checksum.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
arms=pymalloc,glibc-nofreelist${PYTHON:+,cpython}

run_on() {
    expect_status 0 objbench run --keys "$1" --arms "$arms" --rounds 1 --min-time 0.01 \
        --measure time,count --out out
    expect_equal "$(checksums | wc -l)" 4
}

checksums() {
    jq -r '.rows[] | select(.arm == "pymalloc") | .checksum' out/results.json
}

run_on "$SOURCE_DIR/tests/keys/every_form.keys"

printf '%s\n' nan nan 1.5 '(nan, 1)' '(2, nan)' 'frozenset({nan, nan})' None None '(None, 2)' \
    '(None, 1)' "(1, 'a')" '(1, 2)' "(1, 1, 'a')" '(1,)' '()' "'a'" "b'a'" \
    "1$(printf '0%.0s' {1..5000})" >mixed.keys
run_on mixed.keys

echo 1 >one.keys
run_on one.keys
checksums >before
echo 2 >one.keys
run_on one.keys
expect_equal "$(checksums | grep -cFf before)" 0

seq 50000 | awk '{ printf "0x%xffffffff%07x\n", 2 * $1 - 1, 2 ^ 28 - $1 }' >colliding.keys
run_on colliding.keys
expect_json out/results.json '[.rows[] | select(.workload == "keys/dedup").operations] | all(. == 256)'

echo "frozenset({$(paste -sd, colliding.keys)})" >crowded.keys
expect_status 2 objbench run --keys crowded.keys --arms pymalloc --quick --out out
expect_text stderr 'crowded.keys:1:1: a frozenset here is past the limit'
