#!/usr/bin/env bash
# A moved install compiles a module once, however many ask at a time, and says what it lacks.
# shellcheck source=../support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=../support/releases.sh
source "$SOURCE_DIR/tests/support/releases.sh"
need_python
need_release 3.13

expect_status 0 cmake --install "$BUILD_DIR" --prefix "$PWD/first"
mv first "moved here"
expect_no_text "moved here/share/objbench/python/modules.ini" "$SOURCE_DIR"
find_module=$PWD/moved\ here/libexec/objbench-find-module
export XDG_CACHE_HOME=$PWD/cache

# The interpreter of the build needs neither a compiler nor the cache.
OBJBENCH_CC=no-such-compiler expect_status 0 "$find_module" "$PYTHON" objbench_runner
expect_equal "$(<stdout)" "$PWD/moved here/libexec/objbench/objbench_runner.so"
[[ ! -e cache ]] || fail "the cache was used"

OBJBENCH_CC=no-such-compiler expect_status 2 "$find_module" "$python" objbench_arenas
expect_text stderr "name a"
expect_text stderr OBJBENCH_CC
touch file
XDG_CACHE_HOME=$PWD/file expect_status 2 "$find_module" "$python" objbench_arenas
expect_text stderr "set XDG_CACHE_HOME"
OBJBENCH_CFLAGS=--no-such-flag expect_status 2 "$find_module" "$python" objbench_arenas
expect_text stderr no-such-flag
expect_equal "$(find cache -name '*.so')" ""

for i in 1 2 3; do "$find_module" "$python" objbench_arenas >"path$i" 2>"said$i" & done
wait
expect_equal "$(sort -u path?)" "$(find "$PWD/cache" -name '*.so')"
expect_equal "$(cat said? | grep -c compiling)" 1
served=$(OBJBENCH_ARENAS=tuned LD_PRELOAD=$(<path1) "$python" -c \
    'import ctypes; print(ctypes.CDLL(None).objbench_arenas_served() > 0)')
expect_equal "$served" True

# One that was cut short is compiled again.
cp "$(<path1)" whole.so
truncate -s 9000 "$(<path1)"
expect_status 0 "$find_module" "$python" objbench_arenas
expect_equal "$(stat -c %s "$(<stdout)")" "$(stat -c %s whole.so)"

# With the build's compiler and flags, the recipe gives the code that CMake gave.
unset OBJBENCH_CFLAGS
sed -i 's/^python_abi=.*/python_abi=another/' "moved here/share/objbench/python/modules.ini"
expect_status 0 "$find_module" "$PYTHON" objbench_arenas
expect_text stderr compiling
symbols() {
    nm --print-size --defined-only "$1" | awk 'NF == 4 { print $4, $2 }' | sort
}
diff <(symbols "$(<stdout)") <(symbols "$BUILD_DIR/libexec/objbench/objbench_arenas.so") ||
    fail "the two ways of building differ"
