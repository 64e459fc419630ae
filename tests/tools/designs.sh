#!/bin/bash
# Usage: designs.sh BUILD_DIR PYTHON [ROUNDS]
# Measures and prints every figure of docs/designs.md, in about two minutes. BUILD_DIR should have
# link-time optimisation, and PYTHON is a CPython 3.14 with its symbols. Needs Boost 1.81 and perf.
set -euo pipefail
build=$1 python=$2 rounds=${3:-6}
tools=$(dirname "$0")
programs=("$tools"/../../workloads/program/*.py)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --build "$build" --target objbench-floor >/dev/null

# measure ARM WORKLOADS: its time as a multiple of pymalloc's, and counts as "default > ARM".
measure() {
    local out=$scratch/$1
    printf '\n== %s\n' "$1"
    "$build/bin/objbench" run --arms "pymalloc,$1" --workloads "$2" --measure time,count \
        --rounds "$rounds" --budget 0 --cores 1 --out "$out" >"$scratch/log" 2>&1 ||
        { cat "$scratch/log" >&2 && exit 1; }
    jq -r --rawfile summary "$out/summary.csv" --arg arm "$1" '
        def two: tonumber * 100 | round / 100;
        def total($pattern): [.metrics | to_entries[] | select(.key | test($pattern)).value[0]] | add // 0;
        ($summary | split("\n") | map(split(",")) | .[0] as $head | .[1:] |
            map([$head, .] | transpose | map({(.[0]): .[1]}) | add)) as $lines |
        .rows | group_by(.workload)[] | sort_by(.arm == $arm) | . as $pair |
        def line: . as $row | $lines[] | select(.workload == $row.workload and .arm == $row.arm);
        def both(figure): $pair | map(figure | tostring) | join(" > ");
        "\(.[0].workload): \(.[1] | line | "\(.time_ratio | two) (\(.time_ratio_low | two)-\(.time_ratio_high | two))")" +
        ", ns \(both(line.ns_per_op | two)), operations \(.[0].operations)" +
        ", calls \(both(total("^allocator_calls$"))), hits \(both(total("^freelist_hits$")))" +
        ", pinned \(both(total("[.]pinned_bytes$"))), peak pinned \(both(total("peak_pinned_bytes$")))" +
        ", bytes requested \(both(total("^bytes_requested$")))"' "$out/results.json"
}

measure pymalloc:freelists=by_size 'create/int/[12]digit,create/tuple/3,create/set/3,create/burst/tuple,trace'
measure pymalloc:small_ints=1024 create/int/to_1024
measure pymalloc:set_presize=on 'set/from_list/*'
measure pymalloc:dict_index=tagged 'dict/hit/*,dict/miss/*,dict/build/*,dict/churn/*'
measure pymalloc:frozenset_hash=mixed 'hash/frozenset/*'

printf '\n== Frozenset families: distinct hashes, and set probes as a multiple of a random hash'"'"'s\n'
"$build/bin/objbench" keys --json | jq -r '.families[] | select(.setting == "frozenset_hash") |
    "\(.name): " + ([.xxhash, .mixed | "\(.distinct_hashes), \(.set |
    .mean_probes / .random_mean_probes * 100 | round / 100)"] | join(" > "))'

printf '\n== The floor\n'
"$build/tests/tools/objbench-floor" $((rounds + 3))

printf '\n== CPU seconds of the recorded programs, as recorded\n'
TIMEFORMAT='%3U user, %3S kernel'
while read -r _ name scale; do
    printf '%s: ' "$name"
    { time "$python" -S -B "$tools/../../workloads/trace/programs/$name.py" "$scale" >/dev/null; } 2>&1
done < <(grep '^record ' "$tools/../../workloads/trace/recordings/remake.sh")

cc -O2 -shared -fPIC -I"$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')" \
    -o "$scratch/int_values.so" "$tools/int_values.c"
count_ints() {
    PYTHONHASHSEED=0 PYTHONPATH=$scratch "$python" -B -c "import int_values; $1" 2>&1 >/dev/null | tail -n 1
}
# The counter must find the 768 ints from 257 to 1024 in a loop that makes just those.
(($(count_ints 'sum(range(2000))' | jq '.["1024"]') - $(count_ints pass | jq '.["1024"]') == 768))

printf '\n== Whole programs on CPython: objects made, those that each small_ints spares, and shares of time\n'
for program in "${programs[@]}"; do
    printf '%s: ' "$(basename "$program" .py)"
    count_ints "import runpy; runpy.run_path('$program', run_name='__main__')" | jq -j '
        def share: "\(.[0]) (\(.[0] / .[1] * 1000 | round / 10)%)";
        "\(.objects) objects; spared \([(.["1024"], .["8192"], .["65536"]) as $spared |
            [$spared, .objects] | share] | join(", ")); "'
    PYTHONHASHSEED=0 perf record -q -e cpu-clock -F 10000 -o "$scratch/perf.data" "$python" -B "$program" >/dev/null
    perf report -i "$scratch/perf.data" --stdio --sort symbol -n 2>/dev/null | awk '
        /^#/ { next }
        { all += $2 }
        $4 ~ /dict_lookup|keys_.*lookup|insertdict|insert_combined_dict|dictresize|PyDict_(GetItem|Contains|SetDefault|SetItem)|dict_(get|subscript|setdefault)/ { dict += $2 }
        $4 ~ /^set_(table_resize|insert_clean)/ { growth += $2 }
        $4 ~ /^frozenset_hash/ { hash += $2 }
        END { printf "%d ms; dicts %.1f%%, growing sets %.2f%%, hashing frozensets %.2f%%\n",
                     all / 10, 100 * dict / all, 100 * growth / all, 100 * hash / all }'
done
