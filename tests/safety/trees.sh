#!/usr/bin/env bash
# A program's peak of memory is within 5% of its own reading, or absent with the reason.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
watch=$1 shapes=$2

expect_true_peak() {
    expect_json stdout "(.peak_kib / $(tail -1 truth) - 1 | fabs) < 0.05 and .memory_missing == null"
}
for shape in "workers 400" "copiers 100" "leader 60"; do
    # shellcheck disable=SC2086
    expect_status 0 "$watch" "$shapes" $shape
    expect_true_peak
done

# A program holds the same, whoever else runs its code. The kernel would give it half.
# The file lies in the build, since a temporary folder may be shared memory.
head -c 64M /dev/zero >"$BUILD_DIR/tests/mapped-data"
ln -s "$BUILD_DIR/tests/mapped-data" data
"$shapes" library 60000 &
neighbour=$!
timeout 60 sh -c 'until [ -e mapped ]; do sleep 0.01; done'
expect_status 0 "$watch" "$shapes" library 700
expect_json stdout '.peak_kib / 1024 | . >= 64 and . < 68'
expect_json stdout '.mean_kib / 1024 | . > 40 and . < 68'
expect_status 0 objbench live --arms glibc --rounds 1 --out shared -- "$shapes" library 100
expect_json shared/live.json '.arms[0].real.tree_end_pss_bytes.value / 1048576 | . >= 64 and . < 68'
kill $neighbour
wait $neighbour || true
# Data counts once, however often it is mapped.
expect_status 0 objbench live --arms glibc --rounds 1 --out twice -- "$shapes" remapper 3
expect_json twice/live.json '.arms[0].real.tree_end_pss_bytes.value / 1048576 | . >= 64 and . < 68'
rm "$BUILD_DIR/tests/mapped-data"

# No sample can see a peak that comes as the program ends.
for _ in 1 2 3 4 5; do
    expect_status 0 "$watch" "$shapes" flash 32
    expect_json stdout '.peak_kib / 1024 | . >= 32 and . < 36'
done

expect_status 0 without_ptrace "$watch" "$shapes" private 40
expect_json stdout '.peak_kib == null and .points == 0 and (.memory_missing | contains("PSS"))'

expect_status 0 "$watch" "$shapes" disowned 50
expect_json stdout '.cpu_ms == null and (.cpu_missing | contains("SIGCHLD"))'

# The whole peak passes while we are suspended.
rm truth
"$watch" "$shapes" told 60 >stdout 2>stderr &
timeout 60 sh -c 'until [ -e started ]; do sleep 0.01; done'
kill -STOP $!
touch go
timeout 60 sh -c 'until [ -s truth ]; do sleep 0.01; done'
kill -CONT $!
wait $!
expect_text stderr repeated
expect_equal "$(wc -l <truth)" 2
expect_true_peak
