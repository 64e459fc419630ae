#!/usr/bin/env bash
# Usage: tests/tools/gate_sides_rates.sh [BUILD_FOLDER [OUT_FOLDER]]
# Measures how often the gate catches an allocator that stopped giving memory back, and the slow
# collector of CPython 3.14.0, and how often it blames sides that have no such flaw. It needs the
# interpreters that `make test` provides. Exits 1 unless that is always and never.
#   TRIALS  how many runs of each case (5)
set -euo pipefail
unset GITHUB_STEP_SUMMARY
build=$(realpath "${1:-build}")
mkdir -p "${2:-results/gate-sides-rates}"
cd "${2:-results/gate-sides-rates}"

# trials always|never METRIC OLD NEW WORKLOADS: how often that metric regresses.
trials() {
    local wanted=$1 metric=$2 alarms=0 count=${TRIALS:-5} start=$SECONDS status trial
    local -A threshold=([time]=10 [settled_rss]=3)
    for ((trial = 0; trial < count; trial++)); do
        status=0
        "$build/bin/objbench" gate "$3" "$4" --workloads "$5" --out trial \
            --threshold={time,instructions,counts}=off --threshold={peak_rss,after_free_rss,startup_rss}=off \
            --threshold "$metric=${threshold[$metric]}" >trial.log 2>&1 || status=$?
        [[ $status == [014] ]] || { cat trial.log >&2 && exit 2; }
        alarms=$((alarms + (status == 1)))
    done
    local met=MISSED
    [[ $wanted.$alarms != "always.$count" && $wanted.$alarms != never.0 ]] || met=met
    echo "${3#"$build/"} to ${4#"$build/"}: $metric regressed in $alarms of $count runs," \
        "$(((SECONDS - start) / count)) s each; target ($wanted) $met"
}

large='heap/live/1e6,set/hit/int/1e6,dict/hit/int/1e6'
{
    trials always settled_rss jemalloc jemalloc:dirty_decay_ms=3600000 $large
    trials always settled_rss mimalloc mimalloc:purge_delay=3600000 $large
    # A variable that nothing reads makes another arm of the same allocator.
    trials never settled_rss jemalloc jemalloc:env.UNREAD=1 $large
    trials never settled_rss mimalloc mimalloc:env.UNREAD=1 $large
    trials always time "$build"/pythons/{3.13,3.14.0}/bin/python3 gc/build/tuple_keys
    trials never time "$build"/{pythons/3.13,python}/bin/python3 gc/build/tuple_keys
} | tee rates.txt
! grep -q MISSED rates.txt
