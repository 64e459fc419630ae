#!/usr/bin/env bash
# Passes do the same work in different orders, on tables that span a doubling.
# shellcheck source=../harness/helpers.sh
source "$SOURCE_DIR/tests/harness/helpers.sh"

# The second pass is counted. Under a cycle of one pass it repeats the first.
expect_status 0 objbench run --arms glibc,glibc:input_cycle=1 --measure count --scale 0.5 --out out \
    --workloads 'set/add/int/1e3,set/add/spaced/1e3,set/algebra/int/1e3,dict/build/str/1e3,dict/merge/*,dict/hit/int/1e6,keys/dedup'
expect_json out/results.json '.rows | group_by(.workload) | length == 7 and
    all(.[0].checksum == .[1].checksum and .[0].metrics.probes != .[1].metrics.probes)'

# The middles of four equal parts of 707 to 1414, on a logarithmic scale.
expect_json out/results.json '.rows[] | select(.workload == "set/add/int/1e3") |
    .operations == 771 + 917 + 1091 + 1297'

for value in 0 -1 1.5 9999999999; do
    refused "input_cycle takes" objbench run --arms "glibc:input_cycle=$value" --workloads hash/float --out never
done
