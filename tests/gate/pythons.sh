#!/usr/bin/env bash
# objbench gate OLD NEW, on two interpreters.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=tests/support/releases.sh
source "$SOURCE_DIR/tests/support/releases.sh"
# shellcheck source=tests/gate/verdicts.sh
source "$SOURCE_DIR/tests/gate/verdicts.sh"
need_python
need_release 3.14.7
tuple=create/tuple/3
lenient=(--workloads "$tuple" --threshold time=10000 --threshold instructions=off
    --threshold rss=off --rounds 3 --budget 0)

expect_status 0 objbench gate "$python" "$PYTHON" "${lenient[@]}" --out pythons
expect_verdict pythons $tuple checksum unchanged
expect_json pythons/verdicts.json '[.rows[].arm] | unique == ["cpython"]'
grep -q 'OLD: The interpreter is .*3\.14\.7' stdout || fail "OLD is not named: $(cat stdout)"
expect_text stdout "NEW: The interpreter is"
expect_no_text stdout "the core follows"

# A script that NEW runs with many more calls, and one in which it waits.
cat >"my script.py" <<'END'
import sys, time
def step(total): return total + 1
is_new = sys.version_info >= (3, 14, 8)
total = 0
for _ in range(int(sys.argv[1]) if is_new else 0):
    total = step(total)
time.sleep(float(sys.argv[2]) if is_new else 0)
print("done")
END
expect_status 1 objbench gate "$python" "$PYTHON" --rounds 3 --budget 0 --threshold rss=off \
    --threshold wall_time=off --out calls -- "my script.py" 1000000 0
expect_json calls/verdicts.json '[.rows[].workload] | unique == ["program/my script"]'
expect_verdict calls "program/my script" time regressed
# shellcheck disable=SC2016
expect_json calls/verdicts.json '(.rows[0] | .new / .old) as $ratio
    | .groups | length == 1 and .[0].group == "program" and (.[0].ratio / $ratio - 1 | fabs) < 1e-6'
expect_text stdout "Time of each group"
expect_status 1 objbench gate "$python" "$PYTHON" --rounds 3 --budget 0 --threshold rss=off \
    --threshold time=off --threshold wall_time=10 --program "'my script.py' 0 0.4" --out waits
expect_verdict waits "program/my script" wall_time regressed
expect_status 0 objbench gate "$python" "$PYTHON" "${lenient[@]}" --workloads program/algebra --out bundled
expect_verdict bundled program/algebra checksum unchanged

refused "would not use" objbench gate "$python" "$PYTHON" --arms pymalloc --out unused
refused "a Python script" objbench gate "$python" "$PYTHON" --out unused -- -m json
refused "beside another python" objbench gate "$python" "$BUILD_DIR"
refused "on these arms" objbench gate "$python" "$PYTHON" "${lenient[@]}" --out unused \
    --workloads "$tuple,pairs/walk/unboxed"

# Each install keeps the interpreter that it was built with, whatever the environment names.
mkdir -p other/libexec
ln -s "$BUILD_DIR/share" other/share
cp -rs "$BUILD_DIR/libexec/objbench" other/libexec/
sed -i "s|^python *=.*|python=$python|" other/libexec/objbench/build.ini
OBJBENCH_PYTHON=$PYTHON expect_status 0 \
    objbench gate other "$BUILD_DIR" --arms cpython "${lenient[@]}" --out installs
grep -q 'OLD: The interpreter is .*3\.14\.7' stdout || fail "OLD lost its own: $(cat stdout)"
