#!/bin/bash
# objcore against the CPython that the build found, and the generated files against that CPython.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_python
oracle=$SOURCE_DIR/tests/oracle
# Patch releases differ in their collector and in which tuples they track.
version=$("$PYTHON" -c 'import platform; print(platform.python_version())')
[[ $(head -1 "$oracle/vectors/edges.txt") == *" $version" ]] ||
    skip "CPython $version is not the release that objcore follows"

# agree HASH_SEED ARGUMENTS...
agree() {
    PYTHONHASHSEED=$1 PYTHONPATH=$BUILD_DIR/tests/oracle "$PYTHON" -B "$oracle/oracle.py" "${@:2}" |
        "$BUILD_DIR/tests/oracle/oracle_replay" || fail "objcore differs on: ${*:2}"
}
agree 0 random --operations 50000 --seed 1
agree 4294967295 random --operations 50000 --seed 2
agree 0 exhaustive

"$oracle/make_vectors.sh" "$PYTHON" "$BUILD_DIR" .
for vectors in edges.txt sample.txt; do
    cmp "$vectors" "$oracle/vectors/$vectors" || fail "$vectors is stale: run make_vectors.sh"
done
"$PYTHON" "$oracle/make_printable.py" | cmp - "$SOURCE_DIR/impl/src/str_printable.inc" ||
    fail "str_printable.inc is stale"
