#!/usr/bin/env bash
# Our pymalloc returns the addresses that real CPython's does.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_python

# compare CALLS SEED SETTINGS
compare() {
    PYTHONMALLOC=pymalloc "$PYTHON" -c '
import ctypes, sys
library, calls, seed, settings = sys.argv[1:]
ctypes.PyDLL(library).compare_and_exit(int(calls), int(seed), settings.encode())
' "$BUILD_DIR/tests/allocators/libsame_addresses.so" "$@"
}

for seed in 1 2 3; do
    expect_status 0 compare 3000000 $seed ""
    (($(sed -n 's/arenas unmapped: //p' stdout) >= 20)) || fail "too few arenas came and went"
done

# The comparison notices a change to the rules for pools, and one to the rules for arenas.
for wrong in purge_pools_ms=0 keep_arenas=1; do
    expect_status 1 compare 3000000 1 $wrong
    expect_text stdout differs
done
