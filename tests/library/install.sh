#!/bin/bash
# Builds the example in docs/library.md, with the commands given there, against a moved install.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
cmake=$1 libdir=$2

# code_block LANGUAGE
code_block() {
    awk -v fence='```'"$1" '$0 == "```" { inside = 0 } inside; $0 == fence { inside = 1 }' \
        "$SOURCE_DIR/docs/library.md"
}

# expect_example PROGRAM BACKEND
expect_example() {
    expect_status 0 "$1"
    expect_equal "$(cat stdout)" "$(code_block text)"
    expect_text stderr "OK on $2"
}

for part in impl allocators; do
    expect_status 0 "$cmake" --install "$BUILD_DIR/$part" --prefix "$PWD/first"
done
mv first prefix
! grep -rIlF -e "$BUILD_DIR" -e "$SOURCE_DIR" -e "$PWD/first" prefix || fail "a path was installed"
! grep -alF -e .gnu.lto_ "prefix/$libdir"/*.a || fail "an archive needs link-time optimisation"

code_block c >example.c
code_block cmake >CMakeLists.txt
cp -r prefix "a prefix"
expect_status 0 "$cmake" -S . -B out -DCMAKE_PREFIX_PATH="$PWD/a prefix"
expect_status 0 "$cmake" --build out
expect_example out/example pymalloc

export PKG_CONFIG_PATH="$PWD/prefix/$libdir/pkgconfig"
expect_status 0 bash -c "$(code_block sh)"
expect_example ./example glibc

compiler=$(command -v clang || echo cc)
for package in "$PKG_CONFIG_PATH"/objcore-*.pc; do
    backend=$(basename "$package" .pc)
    read -ra flags <<<"$(pkg-config --cflags --libs "$backend")"
    expect_status 0 "$compiler" -std=c11 -Wall -Wextra -Werror example.c -o example "${flags[@]}"
    expect_example ./example "${backend#objcore-}"
done

read -ra flags <<<"$(pkg-config --cflags objcore)"
# A header of macros alone is an empty translation unit.
expect_status 0 "$compiler" -std=c11 -pedantic-errors -include stddef.h -fsyntax-only "${flags[@]}" \
    -xc prefix/include/oc/*.h

# An extension module or a plug-in can take the core in.
read -ra flags <<<"$(pkg-config --cflags --libs objcore-pymalloc)"
expect_status 0 cc -shared -fPIC -Wl,--no-undefined example.c -o example.so "${flags[@]}"

need_python
expect_equal "$(code_block text)" "$("$PYTHON" -c \
    's = frozenset((x, x * 1000) for x in range(4)); print(s, hash(s), sep="\n")')"
