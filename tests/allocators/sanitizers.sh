#!/usr/bin/env bash
# AddressSanitizer and LeakSanitizer see through the pools. Argument: the program misuse.c.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"

export ASAN_OPTIONS=detect_leaks=1:exitcode=9 LSAN_OPTIONS=use_stacks=0:use_registers=0

expect_status 0 "$1" none
expect_status 0 "$1" left-open
for fault in overflow overflow-after-shrink use-after-free double-free; do
    expect_status 9 "$1" $fault
    expect_text stderr "AddressSanitizer: use-after-poison"
done
expect_status 9 "$1" leak
expect_text stderr "40 byte(s) leaked in 1 allocation(s)"
