#!/usr/bin/env bash
# The group `program`: what its rows hold, on any release, and what stands in without CPython.
# shellcheck disable=SC2016
# shellcheck source=../harness/helpers.sh
source "$SOURCE_DIR/tests/harness/helpers.sh"
# shellcheck source=../support/releases.sh
source "$SOURCE_DIR/tests/support/releases.sh"
need_python

# The oldest and the newest release print the same.
need_release 3.12
oldest=$python
need_release 3.15
expect_status 0 objbench list
for script in "$BUILD_DIR"/share/objbench/programs/*.py; do
    expect_text stdout "program/$(basename "$script" .py) "
    printed=$("$oldest" -SP "$script")
    [[ -n $printed ]] || fail "$script prints nothing"
    expect_equal "$("$python" -SP "$script")" "$printed"
done

# An inherited PYTHONPATH would break it. An arm that no stock CPython can be has no row.
mkdir shadow
echo 'raise SystemExit(9)' >shadow/random.py
expect_status 0 env PYTHONPATH="$PWD/shadow" objbench run --workloads program/log_diff --rounds 1 \
    --arms pymalloc,glibc-nofreelist,pymalloc:hash_cache=off --out one
expect_json one/results.json '.workloads[0].is_program and [.rows[].arm] == ["pymalloc", "glibc-nofreelist"]
    and .rows[0].checksum == .rows[1].checksum and (.rows[0].metrics | has("control_ns_per_op"))
    and any(.notes[]; test("hash_cache=off` runs no whole programs"))
    and all(.rows[]; .operations == 1 and (.metrics | .ns_per_op[0] > 1e7 and .peak_rss_bytes[0] > 1e7
        and .minor_faults[0] > 1000 and .kernel_share[0] < 1 and has("huge_page_bytes")))'
expect_true "$(cell one program/log_diff glibc-nofreelist time_ratio) > 0"

expect_status 0 env OBJBENCH_PYTHON=none objbench run --workloads program --arms pymalloc,glibc \
    --measure time --quick --rounds 1 --out without
sed -n 4p stdout >answer
expect_text answer 'No whole program ran'
expect_json without/results.json '(.rows | length) > 0 and all(.workloads[]; .replays_trace)
    and any(.notes[]; test("traces stand in"))'
refused "whole programs are for" objbench profile --workloads program --out never

# Arms that nobody named are not timed where they cannot differ. A named one always is.
cells=(--workloads 'create/float,create/tuple/64,hash/float' --quick --rounds 1 --measure 'time,count')
expect_status 0 objbench run "${cells[@]}" --out default
expect_json default/results.json 'INDEX(.rows[]; "\(.workload) \(.arm)") as $row
    | ($row["create/float glibc"].same_as == "pymalloc")
      and ($row["create/tuple/64 glibc-nofreelist"].same_as == "glibc")
      and all($row["create/float glibc-nofreelist", "create/float cpython", "create/tuple/64 glibc",
                   "hash/float glibc"]; .same_as == null)
      and all(.rows[]; has("same_as") != (.metrics | has("ns_per_op")))'
expect_status 0 objbench run "${cells[@]}" --arms pymalloc,glibc,glibc-nofreelist --out named
expect_json named/results.json 'all(.rows[]; .metrics | has("ns_per_op"))'
