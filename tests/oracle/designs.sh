#!/bin/bash
# Each design against CPython, in all that Python code can see but what the design is meant to change.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_python
replay=$BUILD_DIR/tests/oracle/oracle_replay

# transcribe ALLOWANCES
transcribe() {
    PYTHONHASHSEED=5 PYTHONPATH=$BUILD_DIR/tests/oracle "$PYTHON" -B "$SOURCE_DIR/tests/oracle/oracle.py" \
        random --operations 16000 --seed "designs $1" --allow "$1" >transcript
}

# These designs must be caught where they are allowed nothing.
transcribe ''
expect_status 0 "$replay" small_ints=1024 <transcript
expect_status 0 "$replay" small_ints=65536 <transcript
for design in set_presize=on frozenset_hash=mixed dict_index=tagged; do
    expect_status 1 "$replay" $design <transcript
done

transcribe collection_times
expect_status 0 "$replay" freelists=by_size <transcript
expect_status 0 "$replay" freelists=by_size freelist.size=2 <transcript

transcribe table_bytes,comparison_order
expect_status 0 "$replay" dict_index=tagged <transcript
expect_status 0 "${replay}_portable" dict_index=tagged <transcript

transcribe table_bytes,comparison_order,set_order
expect_status 0 "$replay" set_presize=on <transcript

transcribe table_bytes,comparison_order,set_order,frozenset_hash
expect_status 0 "$replay" frozenset_hash=mixed <transcript
expect_status 0 "$replay" frozenset_hash=mixed set_presize=on dict_index=tagged small_ints=8192 <transcript
