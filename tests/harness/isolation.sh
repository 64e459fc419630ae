#!/usr/bin/env bash
# An arm never silently measures another allocator.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

no_malloc=$1
runners=$BUILD_DIR/libexec/objbench
small=(--workloads check/empty "${brief[@]}")
[[ -x $runners/objbench-run-jemalloc ]] || skip "no jemalloc"
jemalloc=$("$runners/objbench-run-jemalloc" --mode describe | jq -r .malloc_library)

expect_status 2 objbench run --allocator mine=./libmine.so --out mistyped "${small[@]}"
expect_text stderr "libmine.so"
expect_status 2 objbench run --allocator "mine=$no_malloc" --arms mine --out inert "${small[@]}"
expect_text stderr "malloc"
echo "not a library" >text.so
expect_status 2 objbench run --allocator mine=text.so --arms mine --out text "${small[@]}"
expect_status 2 objbench run --allocator "glibc=$jemalloc" --out taken "${small[@]}"
[[ ! -e mistyped && ! -e inert && ! -e text && ! -e taken ]] || fail "a refused run left output"

# LD_PRELOAD splits at spaces and colons; the loader also knows bare names.
mkdir "my libs:v2"
cp "$jemalloc" "my libs:v2/lib mine.so"
expect_status 0 objbench run --arms pymalloc:beneath=mine,bare \
    --allocator "mine=my libs:v2/lib mine.so" --allocator "bare=${jemalloc##*/}" \
    --allocator "unlisted=$jemalloc" --out own "${small[@]}"
for arm in pymalloc:beneath=mine bare unlisted unlisted-nofreelist; do
    expect_true "$(cell own check/empty "$arm" ns_per_op) > 0"
done

# A runner refuses to measure under a foreign malloc, so a clean run shows that none leaked in.
for backend in glibc pymalloc; do
    expect_status 3 env LD_PRELOAD="$jemalloc" "$runners/objbench-run-$backend" --mode check
done
expect_status 0 env LD_PRELOAD="$jemalloc" PYTHONMALLOC=malloc BENCHMARK_FILTER=nothing \
    objbench run --out inherited "${small[@]}"

copy_objbench
# shellcheck disable=SC2016
wrap_runner jemalloc 'env >"$SEEN"; exec "$real" "$@"'
expect_status 0 env SEEN="$PWD/seen" MALLOC_CONF=narenas:1 MALLOC_ARENA_MAX=1 mimalloc_verbose=1 \
    GLIBC_TUNABLES=glibc.malloc.tcache_count=0 copy/bin/objbench run --arms jemalloc "${small[@]}"
expect_text seen SEEN=
for name in MALLOC_CONF MALLOC_ARENA_MAX mimalloc_verbose GLIBC_TUNABLES; do
    expect_no_text seen "$name"
done

# As if link order had given malloc to another library.
wrap_runner glibc "LD_PRELOAD=$(printf %q "$jemalloc") exec \"\$real\" \"\$@\""
expect_status 3 copy/bin/objbench run --arms glibc --out linked "${small[@]}"
[[ ! -e linked/summary.csv ]] || fail "an unproven arm has a row"

expect_status 0 objbench run --arms jemalloc:dirty_decay_ms=0,pymalloc:freelist.int=400 "${small[@]}"
for arm in jemalloc:no_such=1 jemalloc:dirty_decay_ms=soon pymalloc:freelist.int=-1 glibc:beneath=jemalloc \
    pymalloc:beneath=pymalloc pymalloc:hash_cache pymalloc:tuple_hash=fnv; do
    expect_status 2 objbench run --arms "$arm" "${small[@]}"
    expect_text stderr "$arm"
done
