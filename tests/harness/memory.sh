#!/usr/bin/env bash
# RSS is right for a known allocation, whatever launched the run.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

big_launcher=$1
known=$((256 << 20))

expect_status 0 "$big_launcher" objbench run --workloads check/rss/256m,check/empty \
    --measure memory --out big
mapfile -t arms < <(awk -F, '$1 == "check/empty" { print $2 }' big/summary.csv)
expect_true "${#arms[@]} >= 4"
for arm in "${arms[@]}"; do
    peak=$(cell big check/rss/256m "$arm" peak_rss_bytes)
    expect_true "$peak > $known * 0.98 && $peak < $known * 1.02"
    expect_true "$(cell big check/empty "$arm" peak_rss_bytes) < 4 * 1024 * 1024"
    # Time was not measured, which is not the same as 0.
    expect_equal "$(cell big check/empty "$arm" ns_per_op)" ""
done
expect_true "$(cell big check/rss/256m glibc after_purge_rss_bytes) < $known * 0.02"

# A run that times nothing still ends with its figures.
expect_status 0 objbench run --workloads check/rss/256m,create/tuple/64 --arms pymalloc,glibc \
    --measure memory,count --out untimed
grep -qE '^check/rss/256m +25[0-9] MiB +25[0-9] MiB$' stdout || fail "no peaks in: $(cat stdout)"
expect_text stdout "Allocator calls per operation"
