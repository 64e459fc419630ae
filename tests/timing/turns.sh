#!/usr/bin/env bash
# Timing by turns: the control, the stopped clock, failures, small machines, and no process left.
# shellcheck source=../harness/helpers.sh
source "$SOURCE_DIR/tests/harness/helpers.sh"
clock_watcher=$1

timed=(--measure time --quick --rounds 2)
has_samples='all(.rows[]; (.metrics.ns_per_op | length) == 2)'

expect_status 0 objbench run --arms glibc,pymalloc "${timed[@]}" --out both \
    --workloads create/float,heap/survivors,pairs/divmod,threads/create/1
expect_json both/results.json "$has_samples"' and .context.timing == "turns" and (.arms | length) == 2
    and all(.rows[]; (.metrics.control_ns_per_op | length) == (if .arm == "pymalloc" then 2 else 0 end))'
expect_status 0 objbench run --arms glibc --workloads create/float "${timed[@]}" --timing plain --out plain
expect_json plain/results.json "$has_samples"' and .context.timing == "plain"'
expect_status 2 objbench run --timing fast

# Time to spare adds nothing to rounds that were named.
expect_status 0 objbench run --arms "$(seq -s, -f glibc:freelist.int=%g 8)" --workloads create/float \
    --measure time --quick --rounds 3 --budget 600 --out named
expect_json named/results.json 'all(.rows[]; (.metrics.ns_per_op | length) == 3)'

# One CPU is enough, and is what the results record.
cpu=$(taskset -cp $$ | grep -oE '[0-9]+$')
expect_status 0 taskset -c "$cpu" objbench run --arms glibc,pymalloc "${timed[@]}" --out one \
    --workloads 'create/float,pairs/divmod,threads/create/*'
expect_json one/results.json "$has_samples"' and .context.cores == "1"
    and ([.workloads[].name | select(startswith("threads"))] == ["threads/create/1"])'

# Without the clock that stops, allocators would purge in every turn, so nothing is timed.
copy_objbench
mv copy/libexec/objbench/objbench-turn-clock.so .
expect_status 3 copy/bin/objbench run --arms glibc --workloads create/float "${timed[@]}" --out broken
expect_text stderr "install objbench again"
mv objbench-turn-clock.so copy/libexec/objbench/

# An arm that fails on one workload of a shared process goes on with the next.
# shellcheck disable=SC2016
wrap_runner glibc 'exec "$real" "${@/#create\/int\/1digit/check/error}"'
expect_status 3 copy/bin/objbench run --arms glibc,pymalloc --workloads 'create/int/*' \
    "${timed[@]}" --out failed
expect_json failed/results.json '[.rows[] | select(.error) | [.workload, .arm]] == [["create/int/1digit", "glibc"]]
    and ([.rows[] | select((.metrics.ns_per_op | length) == 2)] | length) == 2 * (.workloads | length) - 1'

# The size of a large workload comes from an arm that survives it: one process more than its turn.
# shellcheck disable=SC2016
wrap_runner glibc '[[ $2 != time ]] || { [[ $* != *freelist.int* ]] || exit 9; echo >>started; }; exec "$real" "$@"'
expect_status 3 copy/bin/objbench run --arms "$(seq -s, -f glibc:freelist.int=%g 5),glibc" \
    --workloads heap/survivors --measure time --quick --rounds 1 --out tried
expect_equal "$(wc -l <started)" 2

# While glibc's runner sleeps for half a second, the others wait, and their clocks with them. The
# order is shuffled, so it takes a few rounds until one has waited for it.
# shellcheck disable=SC2016
wrap_runner glibc '[[ $2 != time ]] || sleep 0.5; exec "$real" "$@"'
for _ in {1..40}; do
    expect_status 0 copy/bin/objbench run --allocator "w=$clock_watcher" --arms glibc,w,w-nofreelist \
        --workloads create/float "${brief[@]}" --out waited
    (($(sort -n behind | tail -1) < 499)) || break
done
expect_true "$(sort -n behind | tail -1) >= 499"

# Whatever ends objbench, no runner stays, not even one that is stopped beneath a wrapper.
# shellcheck disable=SC2016
wrap_runner glibc '"$real" "$@" 3<&3 & echo $! >>pids; wait $!'
state_of() {
    sed -n 's/^State:\s*\(.\).*/\1/p' "/proc/$1/status" 2>/dev/null || true
}
find_stopped() {
    while read -r pid; do [[ $(state_of "$pid") != T ]] || return 0; done <pids
    return 1
}
for signal in INT KILL SEGV; do
    : >pids
    copy/bin/objbench run --arms glibc,glibc-nofreelist --workloads pairs/divmod --measure time \
        --rounds 100 --out "ended-$signal" >/dev/null 2>stderr &
    until find_stopped; do
        [[ $(state_of $!) == [RSD] ]] || fail "no runner was ever stopped: $(cat stderr)"
    done
    kill -"$signal" $!
    wait $! 2>/dev/null || true
    while read -r pid; do
        # The test's own time limit ends this if one stays.
        while [[ $(state_of "$pid") == [RSDT] ]]; do sleep 0.02; done
    done <pids
done
