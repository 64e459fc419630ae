#!/usr/bin/env bash
# `keys --each` against real CPython, which evaluates each line and fills a real set.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_python
here=$SOURCE_DIR/tests/keys
data=$SOURCE_DIR/workloads/keys/data

"$PYTHON" "$here/oracle.py" random >random.keys
for keys in "$here/every_form.keys" random.keys "$data/unicode.keys"; do
    for seed in 0 4294967295; do
        PYTHONHASHSEED=$seed "$PYTHON" "$here/oracle.py" each "$keys" >wanted
        expect_status 0 objbench keys "$keys" --each --hash-seed "$seed"
        diff wanted stdout >differences || fail "$keys, seed $seed:"$'\n'"$(head differences)"
    done
done

"$PYTHON" "$data/make_unicode_keys.py" | cmp - "$BUILD_DIR/share/objbench/data/unicode.keys" ||
    fail "unicode.keys is not what its script prints"
