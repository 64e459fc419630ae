#!/usr/bin/env bash
# Each export has its tool's shape, and the numbers of run.json.
# shellcheck source=tests/exports/runs.sh
source "$SOURCE_DIR/tests/exports/runs.sh"

all=google-benchmark,pyperf,bencher,github-smaller,github-bigger
expect_status 0 objbench report run.json --format "$all" --out out
expect_status 0 objbench report run.json --format bencher
cmp stdout out/bencher.json

# Against what the library itself wrote for three repetitions with a counter, and for an error.
library=$SOURCE_DIR/tests/exports/google-benchmark-1.7.1.json
edit failed.json '.rows[5].error = "it crashed"'
expect_status 3 objbench report failed.json --format "$all" --metrics ns_per_op,peak_rss_bytes \
    --out failed
expect_text stderr "heap/c on glibc: it crashed"
shape='.benchmarks | .[:7] + .[-1:] | map([.run_type, .aggregate_name, .aggregate_unit,
    (del(.label) | if .aggregate_name | IN("stddev", "cv") then del(.peak_rss_bytes) else . end
        | map_values(type))])'
expect_equal "$(jq -cS "$shape" failed/google-benchmark.json)" "$(jq -cS "$shape" "$library")"
expect_json out/google-benchmark.json '.context | .host_name == "alpha" and .num_cpus == 4
    and ."metric.peak_rss_bytes" == "bytes, lower is better"
    and ."metric.freelist_hits" == "count, higher is better"'
# 8, 10 and 15 have a mean of 11 and a variance of 13.
expect_json out/google-benchmark.json '.benchmarks[:7]
    | map(.cpu_time) == [8, 10, 15, 11, 10, (13 | sqrt), (13 | sqrt) / 11]
    and map(.real_time)[:5] == [9, 11, 16, 12, 11] and .[3].name == "create/a/pymalloc_mean"
    and .[0].peak_rss_bytes == 4096'

# An arm named alone leaves the names, so compare sets one arm against another.
for arm in pymalloc glibc; do
    objbench report run.json --format google-benchmark --arms $arm --workloads heap >$arm.json
done
expect_status 1 objbench compare pymalloc.json glibc.json
expect_text stdout "+100"
expect_status 3 objbench compare out/google-benchmark.json failed/google-benchmark.json

expect_json out/bencher.json 'length == 6 and ."create/a/glibc" == {
    "latency": {value: 20, lower_value: 16, upper_value: 30},
    "peak-rss-bytes-lower-is-better": {value: 8192},
    "allocator-calls-per-op-lower-is-better": {value: 0.5},
    "freelist-hits-count-higher-is-better": {value: 2048}}'
expect_json out/github-smaller.json '(.[:3] | map([.name, .unit, .value])) == [
    ["create/a/pymalloc", "ns/op", 10], ["create/a/pymalloc:peak_rss_bytes", "bytes", 4096],
    ["create/a/pymalloc:allocator_calls_per_op", "count/op", 0]]
    and .[0].range == "8.00 to 15.0" and all(.[]; .extra | startswith("lower is better"))'
expect_json out/github-bigger.json '(.[:2] | map([.name, .unit, .value])) == [
    ["create/a/pymalloc", "ops/s", 1e8], ["create/a/pymalloc:freelist_hits", "count", 4096]]
    and all(.[]; .extra | startswith("higher is better"))'
expect_json out/pyperf.json '.benchmarks[0] | .runs == [{values: [8e-9]}, {values: [1e-8]},
    {values: [1.5e-8]}] and .metadata.unit == "second"'

# The samples of a failed row are never passed on.
for format in pyperf bencher github-smaller github-bigger; do
    expect_text "failed/$format.json" "heap/c/pymalloc"
    expect_no_text "failed/$format.json" "heap/c/glibc"
done

edit untimed.json 'del(.rows[].metrics.ns_per_op)'
expect_status 2 objbench report untimed.json --format bencher,google-benchmark --out none
expect_text stderr "needs a time"
[[ ! -e none ]] || fail "some formats were written"
