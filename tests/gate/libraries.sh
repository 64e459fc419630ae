#!/usr/bin/env bash
# Usage: libraries.sh C_COMPILER
# objbench gate OLD.so NEW.so, on allocators with flaws too large for noise to hide.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=tests/gate/verdicts.sh
source "$SOURCE_DIR/tests/gate/verdicts.sh"
# shellcheck source=tests/gate/plant.sh
source "$SOURCE_DIR/tests/gate/plant.sh"
CC=$1
heap=heap/live/1e6
[[ -x $BUILD_DIR/libexec/objbench/objbench-run-preload ]] || skip "this build cannot preload"

plant sound.so none
plant padded.so rss 4
plant crashing.so crash 5000
gate=(objbench gate --workloads "$heap" --scale 0.02 --threshold time=off --threshold settled_rss=off)

expect_status 1 "${gate[@]}" sound.so padded.so --threshold instructions=off --out padded
expect_verdict padded $heap peak_rss regressed
expect_json padded/verdicts.json '.rows[] | select(.metric == "peak_rss").measured_again'
# Whether glibc trims its heap after the frees depends on the last block, so only the peak is judged.
expect_status 0 "${gate[@]}" padded.so "$BUILD_DIR" --threshold instructions=off \
    --threshold after_free_rss=off --out mixed
expect_verdict mixed $heap peak_rss improved
plant hoarding.so startup
expect_status 1 "${gate[@]}" sound.so hoarding.so --threshold instructions=off --out hoarding
expect_verdict hoarding $heap startup_rss regressed
expect_no_text stdout improved
expect_status 3 "${gate[@]}" sound.so crashing.so --out crashing
expect_verdict crashing $heap "" failed
expect_status 2 "${gate[@]}" sound.so absent.so --out absent
expect_status 2 "${gate[@]}" sound.so padded.so --arms jemalloc --out unused

# A user's script runs on each side's library.
need_python
echo 'print(len([(i, i) for i in range(100_000)]))' >pairs.py
expect_status 1 objbench gate sound.so padded.so --program pairs.py --threshold time=off --out script
expect_verdict script program/pairs peak_rss regressed
expect_json script/verdicts.json '[.rows[].workload] | unique == ["program/pairs"]'

command -v valgrind >/dev/null || skip "no valgrind"
# Without freelists each operation is one call of malloc, and the flaw's loop of 100 turns takes
# 3 to 10 instructions a turn. Start-up makes calls too, so any of it left in would show.
plant wasteful.so instructions 1
expect_status 1 objbench gate sound.so wasteful.so --arms malloc-nofreelist --out wasteful \
    --workloads create/tuple/3,check/empty --threshold time=off --threshold rss=off
expect_verdict wasteful create/tuple/3 instructions regressed
expect_verdict wasteful check/empty instructions unchanged
operations=$(jq '.rows[] | select(.workload == "create/tuple/3").operations' wasteful/new.json)
expect_json wasteful/verdicts.json \
    "[.rows[] | select(.verdict == \"regressed\").change / $operations] | .[0] > 300 and .[0] < 1000"
