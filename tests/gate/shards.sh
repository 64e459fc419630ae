#!/usr/bin/env bash
# Shards under GNU parallel merge into the run that one command would have made.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=tests/gate/verdicts.sh
source "$SOURCE_DIR/tests/gate/verdicts.sh"
[[ $(parallel --version 2>&1) == "GNU parallel"* ]] || skip "no GNU parallel"

run=(objbench run --quick --arms "pymalloc,glibc" --workloads 'create/tuple/*' --measure "time,count")
PARALLEL_HOME=$PWD expect_status 0 \
    parallel --quote --halt soon,fail=1 "${run[@]}" --shard '{}/3' --out 'shard{}' ::: 1 2 3
expect_status 0 "${run[@]}" --out whole
expect_status 0 objbench report shard{3,1,2}/results.json --out merged

# A workload's arms stay together, and each workload is in one shard.
jq -s '[.[].rows | group_by(.workload)[] | map(.arm) | sort]' shard?/results.json >pairs.json
expect_json pairs.json 'unique == [["glibc", "pymalloc"]]'
expect_equal "$(jq length pairs.json)" "$(jq '.rows | length / 2' whole/results.json)"
expect_status 0 objbench compare whole merged --threshold time=off --strict --out same
expect_json same/verdicts.json '[.rows[].verdict] | unique == ["unchanged"]'

# Without one shard the merged run says so, and cannot pass for the whole.
expect_status 3 objbench report shard{1,3}/results.json --out partial
grep -qE '\b2(/| of )3\b' stderr || fail "the missing shard is not named: $(cat stderr)"
expect_status 3 objbench compare whole partial --threshold time=off
