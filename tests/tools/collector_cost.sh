#!/usr/bin/env bash
# What timing the collector adds to a program under objbench live: the cost of timing one collection,
# times the program's collections, over its CPU time. It is too small to show in the times themselves.
# usage: collector_cost.sh OBJBENCH PYTHON TRIALS SCRIPT...
set -euo pipefail
objbench=$1 python=$2 trials=$3
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

live() {
    "$objbench" live --arms current --rounds 1 --out "$out/live" -- "$python" "$@" </dev/null &>"$out/log" ||
        { cat "$out/log" && exit 1; }
}

live -c '
import gc, sys, time, timeit
def time_one(callbacks):
    gc.callbacks[:] = callbacks
    return timeit.timeit(lambda: gc.collect(0), timer=time.thread_time_ns, number=2000) / 2000
ours = gc.callbacks[:]
costs = sorted(time_one(ours) - time_one([]) for _ in range(int(sys.argv[1])))
print(round(costs[len(costs) // 2]))' "$trials"
each_ns=$(<"$out/live/program.stdout")
echo "timing a collection takes $each_ns ns"
for script in "${@:4}"; do
    live "$script"
    jq -r --arg name "${script##*/}" --argjson each "$each_ns" '.arms[0].real |
        "\($name): \(.gc_collections.value) collections, \(1e4 * $each * .gc_collections.value /
        .cpu_ns.value | round / 100)% of its CPU time"' "$out/live/live.json"
done
