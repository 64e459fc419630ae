#!/usr/bin/env bash
# An arm is stored whole, its settings reach the right allocator, and its memory figures are true.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

fat_malloc=$1
runners=$BUILD_DIR/libexec/objbench
memory=(--quick --rounds 1 --measure memory --workloads check/rss/244k)
[[ -x $runners/objbench-run-jemalloc ]] || skip "no jemalloc"
[[ -x $runners/objbench-run-mimalloc ]] || skip "no mimalloc"

# stored FOLDER ARM FILTER
stored() {
    jq -r --arg arm "$2" ".arms[] | select(.name == \$arm) | $3" "$1/results.json"
}

conf=jemalloc:env.MALLOC_CONF=dirty_decay_ms:0,narenas:1
tunables=glibc:env.GLIBC_TUNABLES=glibc.malloc.mxfast=0:glibc.malloc.arena_max=2:top_pad=0
timed=(pymalloc:beneath=jemalloc pymalloc:purge_pools_ms=10 jemalloc fat 'fat:env.A="b=1:c=2,d"')
untimed=(pymalloc glibc pymalloc:arena_max=1 pymalloc:dirty_decay_ms=0:beneath=jemalloc
    mimalloc:purge_delay=0 "$conf" "$tunables")
arms=$(IFS=, && echo "${timed[*]},${untimed[*]}")
expect_status 0 env MIMALLOC_PURGE_DELAY=7 SCUDO_OPTIONS=a=1 FAT_MIB=64 \
    objbench run --allocator "fat=$fat_malloc" --arms "$arms" --out all "${memory[@]}"
for arm in "${timed[@]}"; do
    expect_equal "$(stored all "$arm" .spec.traits.purges_on_a_timer)" true
done
for arm in "${untimed[@]}"; do
    expect_equal "$(stored all "$arm" .spec.traits.purges_on_a_timer)" false
done
expect_equal "$(stored all pymalloc:beneath=jemalloc '.settings + " " + .spec.malloc')" \
    "beneath=jemalloc jemalloc"
expect_equal "$(stored all "$conf" '.spec.variables[0].value')" dirty_decay_ms:0,narenas:1
expect_equal "$(stored all "$tunables" '.spec.settings[0].name')" top_pad
expect_equal "$(stored all "${timed[4]}" '.spec.variables[0].value')" b=1:c=2,d
expect_text all/report.md "stops glibc from moving"
expect_text all/report.md MIMALLOC_PURGE_DELAY=7
jq -r .context.environment all/results.json >inherited
expect_text inherited SCUDO_OPTIONS=a=1
expect_text inherited FAT_MIB=64

# figure ARM METRIC
figure() {
    jq --arg arm "$1" --arg metric "$2" \
        '.rows[] | select(.arm == $arm) | .metrics[$metric] | (.values? // .)[0]' all/results.json
}
expect_true "$(figure fat startup_rss_bytes) - $(figure glibc startup_rss_bytes) > 62 * 2^20"
expect_equal "$(figure fat after_purge_rss_bytes)" null
expect_true "$(figure glibc after_purge_rss_bytes) < 64 * 1024"
peak=$(figure glibc peak_rss_bytes)
expect_true "$peak >= 244 * 1024 && $peak <= 276 * 1024"

for arm in pymalloc:beneath=jemalloc:arena_max=1 pymalloc:arena_max=0 glibc:env.1A=b \
    'glibc:env.A="b' mimalloc:purge_decommits=x glibc:env.PYTHONHASHSEED=1 \
    mimalloc:purge_delay=0:env.MIMALLOC_PURGE_DELAY=5:env.MIMALLOC_DECOMMIT_DELAY=5; do
    refused "$arm" objbench run --arms "$arm" --out never "${memory[@]}"
done

# Every setting can be swept without naming values.
for runner in "$runners"/objbench-run-*; do
    expect_equal "$("$runner" --mode describe |
        jq -c '[.settings[], .core_settings[] | select(.sweep == null) | .name]')" "[]"
done

# The freelists never hold a whole heap.
expect_status 0 objbench run --quick --arms pymalloc --workloads heap/lifetimes --measure count \
    --out small
expect_true "$(cell small heap/lifetimes pymalloc allocator_calls_per_op) > 0.1"

# Only an arm that was named ends a run by failing its proof.
copy_objbench
# shellcheck disable=SC2016
wrap_runner mimalloc '[[ $* != *"mode check"* ]] || { echo no malloc here >&2; exit 3; }; exec "$real" "$@"'
expect_status 0 copy/bin/objbench run --out rest "${memory[@]}"
expect_text stderr "leaving out mimalloc"
expect_true "$(cell rest check/rss/244k glibc peak_rss_bytes) > 0"
expect_status 3 copy/bin/objbench run --arms glibc,mimalloc --out named "${memory[@]}"
# A parent that ignores SIGCHLD hands that down, which must not hide how a runner ended.
expect_status 3 env --ignore-signal=CHLD copy/bin/objbench run --arms mimalloc --out named "${memory[@]}"
expect_text stderr "no malloc here"
