#!/usr/bin/env bash
# Arms alternate in shuffled rounds, a fresh process each; shards split by workload.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

copy_objbench
for backend in glibc pymalloc; do
    wrap_runner "$backend" "[[ \$2 == time ]] && echo $backend >>order; exec \"\$real\" \"\$@\""
done
expect_status 0 copy/bin/objbench run --arms pymalloc,glibc --workloads check/empty --quick \
    --measure time --timing plain --rounds 50 --out shuffled
# The control is a second pymalloc.
paste - - - <order | tr '\t' ' ' | sort -u >rounds
expect_equal "$(cat rounds)" $'glibc pymalloc pymalloc\npymalloc glibc pymalloc\npymalloc pymalloc glibc'
expect_equal "$(wc -l <order)" 150

plan=(--arms "pymalloc,glibc" --workloads "create,threads" --quick --measure count)
expect_status 0 objbench run "${plan[@]}" --out whole
for i in 1 2 3; do
    expect_status 0 objbench run "${plan[@]}" --shard "$i/3" --out "part$i"
    tail -n +2 "part$i/summary.csv" | cut -d, -f1 | uniq -c | awk '$1 != 2 { exit 1 }' ||
        fail "shard $i splits a workload's arms"
done
expect_equal "$(tail -qn +2 part?/summary.csv | sort)" "$(tail -n +2 whole/summary.csv | sort)"
for bad in 0/2 3/2 1 a/b 1/900; do
    expect_status 2 objbench run "${plan[@]}" --shard "$bad"
done

# Another tuple hash gives other checksums, which is no failure.
expect_status 0 objbench run --arms pymalloc,pymalloc:tuple_hash=legacy --workloads 'hash/tuple*' \
    --quick --measure count --out legacy

# A budget costs the large workloads their late rounds, and says so.
plan=(--arms "pymalloc,glibc" --workloads "check/empty,heap/survivors" --scale 0.01 --measure time)
rounds='[.rows[] | select(.arm == "glibc") | {(.workload): (.metrics.ns_per_op | length)}] | add'
expect_status 0 objbench run "${plan[@]}" --budget 0.001 --out short
expect_json short/results.json "$rounds"' == {"check/empty": 7, "heap/survivors": 3}'
expect_text short/report.md "got 3 rounds and not 5"
expect_status 0 objbench run "${plan[@]}" --budget 1000 --out long
expect_json long/results.json "$rounds"' | .["check/empty"] > 7 and .["heap/survivors"] > 5'
