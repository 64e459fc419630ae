#!/usr/bin/env bash
# Every supported release gives our core's checksums, with the arms and workloads that it can have.
# shellcheck source=../support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=../support/releases.sh
source "$SOURCE_DIR/tests/support/releases.sh"
need_python

pythons=()
for release in "${releases[@]}"; do
    need_release "$release"
    pythons+=(--python "py$release=$python")
done
names=$(IFS=,; echo "${releases[*]/#/py}")
groups=$(objbench list | grep -oP '^\s*\K(?!trace|check)\w+(?=/)' | sort -u | paste -sd,)
expect_status 0 objbench run "${pythons[@]}" --arms "glibc,$names" --workloads "$groups" \
    --scale 0.002 --measure count --out all
expect_json all/results.json '.rows | group_by(.workload) | all(map(.checksum) | unique | length == 1)'
for release in "${releases[@]}"; do
    expect_json all/results.json "[.rows[] | select(.arm == \"py$release\")] | length > 70"
    expect_json all/results.json \
        ".arms[] | select(.name == \"py$release\") | .version | startswith(\"${release%t}\")"
done

# Only the free-threaded build has threads, and the report names what the others left out.
expect_json all/results.json '[.rows[] | select(.workload | startswith("threads/"))] | group_by(.arm) |
    map(.[0].arm) == ["glibc", "py3.14t"] and (.[1] | length >= 2)'
expect_json all/results.json '.notes | any(test("py3.12.*threads/"))'
expect_json all/results.json '.notes | any(test("hash/tuple_cached/3.*py3.13.*no hash cache"))'
expect_json all/results.json '.notes | any(test("hash/tuple_cached/3.*py3.15")) | not'

expect_status 0 objbench run "${pythons[@]}" --workloads create/tuple/3 --measure count --out arms
expect_json arms/results.json '[.rows[].arm | select(test("^py3.1(2|5|4t)"))] | sort == ["py3.12",
    "py3.12-malloc", "py3.14t", "py3.14t-nofreelist", "py3.15", "py3.15-malloc", "py3.15-mimalloc",
    "py3.15-nofreelist"]'
expect_json arms/results.json '.arms[] | select(.name == "py3.14t") | .spec.allocator == "mimalloc"'
# A tuple comes off its freelist, or else costs an allocation and a free.
expect_json arms/results.json '[.rows[] | select(.arm | test("^(py3|cpython)"))] | all(
    (.metrics.allocator_calls_per_op[0] | round) == if .arm | endswith("-nofreelist") then 2 else 0 end)'

run_is_refused() {
    refused "$1" objbench run --workloads hash/float --quick --out never "${@:2}"
}
need_release 3.12
run_is_refused "needs 3.14 or later" --python "old=$python" --arms old-nofreelist
run_is_refused "no such arm" --python "old=$python" --arms old-mimalloc
run_is_refused "NAME=PATH" --python "$python"
run_is_refused "taken" --python "glibc=$python"
run_is_refused "taken" --python "a=$python" --python "a=$PYTHON"
run_is_refused "not an executable" --python a=./nowhere
run_is_refused "not a working Python" --python a=true

# Another release stands in for a missing 3.14, with a warning.
OBJBENCH_PYTHON=$python expect_status 0 objbench run --arms pymalloc,cpython --workloads hash/float \
    --quick --out fallback
expect_json fallback/results.json '.warnings | any(test("3.12.*follows.*3.14.8"))'

expect_status 0 objbench sweep pythonmalloc=pymalloc,malloc --python "old=$python" --arms old \
    --workloads create/tuple/21 --quick --out swept
expect_json swept/results.json '[.arms[].version | startswith("3.12")] | length >= 2 and all'
