#!/usr/bin/env bash
# objbench gate --baseline, on baselines of the test's own making.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=tests/gate/verdicts.sh
source "$SOURCE_DIR/tests/gate/verdicts.sh"
tuple=create/tuple/3

expect_status 2 objbench gate --baseline base.json
expect_text stderr "--update"
expect_status 0 objbench gate --baseline base.json --update --workloads 'create/tuple/*,threads'
# Which of these there are depends on the machine's cores.
expect_no_text base.json '"workload": "threads/create'
expect_no_text base.json '"workload": "threads/handoff'
expect_equal "$(grep -c '"workload":' base.json)" "$(jq '.rows | length' base.json)"
expect_status 0 objbench gate --baseline base.json --out fine
expect_verdict fine $tuple allocator_calls unchanged

# Neither the cores nor the environment show in the file.
cp base.json again.json
one_core=$(taskset -cp $$ | grep -oE '[0-9]+$')
MALLOC_ARENA_MAX=1 PYTHONHASHSEED=7 OBJBENCH_PYTHON=/nowhere \
    expect_status 0 taskset -c "$one_core" objbench gate --baseline again.json --update
cmp base.json again.json || fail "an update of the same code changed the file"

# edited STATUS FILTER: gates against the baseline with that edit to the tuple's rows.
edited() {
    jq "(.rows[] | select(.workload == \"$tuple\")) |= ($2)" base.json >edited.json
    expect_status "$1" objbench gate --baseline edited.json --out edited
}
edited 1 '.allocator_calls |= ([. - 1, 0] | max)'
expect_json edited/verdicts.json '[.rows[] | select(.verdict == "regressed").change] | unique == [1]'
edited 1 '.checksum = "0"'
expect_verdict edited $tuple checksum regressed
edited 3 '.workload = "create/tuple/gone"'
expect_verdict edited create/tuple/gone "" failed
expect_verdict edited $tuple "" added
edited 1 '.revision = 99 | .allocator_calls += 1'
expect_verdict edited $tuple "" inconclusive
expect_verdict edited $tuple allocator_calls ""
expect_text stdout "redefined: OLD ran revision 99"
edited 2 '.probes = "many"'
expect_text stderr "its probes is not a whole number"

# An improvement left out of the baseline would be room for a later regression.
edited 1 '.bytes_requested += 16'
expect_verdict edited $tuple bytes_requested improved
expect_text stdout "--update"
expect_status 0 objbench gate --baseline edited.json --workloads create/tuple/1

# A narrowed update keeps the other rows.
expect_status 0 objbench gate --baseline edited.json --update --workloads $tuple
cmp base.json edited.json || fail "a narrowed update did not restore the file"

# An update through a link replaces its target.
echo >>edited.json
ln -s edited.json link.json
expect_status 0 objbench gate --baseline link.json --update
[[ -L link.json ]] || fail "the link was replaced"
cmp base.json edited.json || fail "the link's target was not updated"

for mistake in "--threshold time=5" "--threshold counts:typo=1" "--workloads $tuple,set/*"; do
    # shellcheck disable=SC2086
    expect_status 2 objbench gate --baseline base.json $mistake
done

# An update writes nothing after a crash, nor over a file that it cannot read.
expect_status 0 objbench gate --baseline crash.json --update --workloads check/empty
sed -i 's|"workloads": "check/empty"|"workloads": "check/*"|' crash.json
cp crash.json before.json
expect_status 3 objbench gate --baseline crash.json --update --workloads check/crash
cmp crash.json before.json || fail "a failed update changed the file"
expect_status 3 objbench gate --baseline crash.json --workloads check/crash
echo '{"precious": true}' >other.json
expect_status 2 objbench gate --baseline other.json --update
expect_text other.json precious
sed '7i <<<<<<< ours' base.json >conflict.json
expect_status 2 objbench gate --baseline conflict.json
expect_text stderr "conflict.json:7:"
jq '.version = 2' base.json >future.json
expect_status 2 objbench gate --baseline future.json
expect_status 2 objbench gate --baseline future.json --update
expect_status 2 objbench gate --baseline base.json --arms cpython
