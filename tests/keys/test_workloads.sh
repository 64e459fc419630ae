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
expect_json out/results.json '.warnings | any(contains("leaves out 49744 of 50000 keys"))'
expect_json out/results.json '[.warnings[] | select(contains("49744"))] | length == 1'
expect_text stdout 'leaves out 49744'

# 10 MB of comments are no part of what an allocator keeps or gives back.
seq 5000 >plain.keys
awk '{ printf "%s # %2000s\n", $0, "" }' plain.keys >commented.keys
for keys in plain commented; do
    expect_status 0 objbench run --keys $keys.keys --arms pymalloc --quick --measure memory --out $keys
done
expect_equal "$(paste -d, plain/summary.csv commented/summary.csv | awk -F, '
    NR == 1 { for (i = 1; $i != "after_free_rss_bytes"; i++); next }
    $i != "" && ($i - $(i + NF / 2)) ^ 2 < 200000 ^ 2 { alike++ }
    END { print alike }')" 4

echo "frozenset({$(paste -sd, colliding.keys)})" >crowded.keys
expect_status 2 objbench run --keys crowded.keys --arms pymalloc --quick --out out
expect_text stderr 'crowded.keys:1:1: a frozenset here is past the limit'
