#!/usr/bin/env bash
# `objbench sweep` as a user meets it.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_gnuplot

# keys/create frees all its keys and then builds them again, so a list of capacity c gets
# min(c, objects of its kind) hits. Here are 3,000 1-tuples, 700 pairs and 4,400 ints.
{
    seq -f '(%g,)' 1001 4000
    seq -f '(%g, 1000)' 1001 1700
} >two.keys
sweep() {
    expect_status 0 objbench sweep "$@" --keys two.keys --workloads keys/create --rounds 2 --out out
}
list() {
    expect_json out/results.json ".sections.sweep.freelists[] | select(.setting == \"$1\") | $2"
}

sweep 'freelist=100, 0,100,10000,'
expect_json out/results.json '.sections.sweep.values == ["0", "100", "10000"]'
list freelist.tuple.1 '.attainable_hits == 3000 and .default_hits == 2000 and .capacity_99 == 2970'
list freelist.tuple.2 '.capacity_99 == 693 and .capacity_99_pinned_bytes == 693 * 64'
list freelist.int '.requests == 4400 and .default_hits == 100 and .capacity_99 == 4356'
# 99% of 3,700 is 3,663, of which the pairs give 700.
list freelist.tuple '.capacity_99 == 2963'
expect_text stdout 'freelist.tuple=2963'
expect_text stdout 'freelist.int=4356 (the default gets 2.3%, and misses 4,300)'
expect_no_text stdout 'freelist.tuple.2='
expect_text out/report.html 'Freelists'
expect_equal "$(jq -cS .sections.sweep out/results.json)" \
    "$(jq -cS . "$SOURCE_DIR/tests/sweep/sweep-v1.json")"
for figure in time hit-rate-by-type hit-rate-by-length pinned-by-type pinned-by-length; do
    compgen -G "out/*$figure.svg" >/dev/null || fail "no figure $figure"
done
expect_status 0 objbench report out --out again
diff out/report.md again/report.md || fail "the redrawn sweep differs"

sweep freelist.set=0,8
expect_text stdout 'No chosen workload asks this freelist'

sweep tuple_hash --arms pymalloc,glibc-nofreelist
expect_json out/results.json '.sections.sweep | .values == ["xxhash", "legacy"] and .freelists == null'
expect_text out/report.md 'Time and memory on glibc-nofreelist'

# A setting finds its own arm and values.
sweep tcache_count
expect_json out/results.json '.sections.sweep | .base_arms == ["glibc"] and (.values | length) > 2'

# Every setting declares values to try, and says what else they change.
for runner in "$BUILD_DIR"/libexec/objbench/objbench-run-*; do
    [[ $runner != *preload ]] || continue
    "$runner" --mode describe >facts.json
    expect_json facts.json 'all(.settings[], .core_settings[]; .sweep | contains(","))'
    expect_json facts.json 'all(.core_settings[] | select(.name == "str_hash"); .sweep | contains("xxh3"))'
done
sweep prefault
expect_json out/results.json '.sections.sweep | .base_arms == ["pymalloc"] and (.values | length) >= 2'
sweep hash_cache
expect_text out/report.md 'RSS does not show what'
sweep top_pad=0,131072
expect_text stdout 'threshold'
sweep arena_max=1,2 --arms pymalloc
expect_json out/results.json '[.arms[].name] == ["pymalloc", "pymalloc:arena_max=1", "pymalloc:arena_max=2"]'
sweep env.MALLOC_ARENA_MAX=1,2 --arms glibc
expect_json out/results.json '.arms[2].settings == "env.MALLOC_ARENA_MAX=2"'

refused_sweep() {
    refused "$1" objbench sweep "${@:2}" --workloads keys/create --out never
}
refused_sweep 'takes one setting'
refused_sweep "no setting 'colour'" colour
refused_sweep freelist.tuple.21 freelist.tuple.21
refused_sweep "not 'many'" freelist.int=1,many
refused_sweep 'give the values' freelist.int=
refused_sweep 'varies one setting' freelist.int=1:hash_cache=off
refused_sweep 'freelists off' freelist.int --arms pymalloc-nofreelist
refused_sweep 'drop it from --arms' hash_cache --arms pymalloc,pymalloc:hash_cache=off
