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

refused "would not use" objbench gate "$python" "$PYTHON" --arms pymalloc --out unused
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
