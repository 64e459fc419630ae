#!/bin/bash
# What an install shows its users: headers that C++ can use, a version, and only prefixed symbols.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
cmake=$1 libdir=$2

for tool in g++ clang++ nm; do
    command -v "$tool" >/dev/null || skip "no $tool"
done
for part in impl allocators; do
    expect_status 0 "$cmake" --install "$BUILD_DIR/$part" --prefix "$PWD/prefix"
done
export PKG_CONFIG_PATH="$PWD/prefix/$libdir/pkgconfig"

# symbols ARCHIVE...
symbols() {
    nm --extern-only --defined-only "$@" | awk 'NF == 3 { print $3 }' | sort -u
}
symbols "prefix/$libdir/libobjcore.a" >exported
expect_text exported oc_runtime_new
expect_equal "$(symbols "prefix/$libdir"/*.a | grep -v '^oc_')" ""

# Taking the address of everything that a header declares finds any that C++ would mangle.
declared=$(cat prefix/include/oc/*.h | cc -fpreprocessed -dD -E -P -w - | grep -owE 'oc_\w+' | sort -u)
{
    for header in prefix/include/oc/*.h; do echo "#include <oc/${header##*/}>"; done
    echo '#include <cstdio>'
    echo 'extern const void *const everything[];'
    echo 'const void *const everything[] = {'
    comm -12 exported - <<<"$declared" | sed 's/.*/    (const void *)\&&,/'
    cat <<'EOF'
};
static const oc_type marker_type = [] { oc_type type{}; type.name = "marker"; return type; }();
static oc_object marker = OC_STATIC_HEAD(&marker_type);

int main() {
    oc_allocator allocator;
    if (!oc_backend.open(&allocator) || !oc_is_immortal(&marker))
        return 1;
    oc_runtime *rt = oc_runtime_new(&allocator, nullptr);
    oc_object *tuple = oc_tuple_pack(rt, oc_bool(true), oc_int_from_i64(rt, 2), oc_int_from_i64(rt, 3));
    oc_hash hash;
    if (oc_object_hash(rt, tuple, &hash) != OC_OK || oc_object_known_hash(tuple) != hash)
        return 1;
    std::printf("%lld %s %s %d.%d.%d\n", (long long)hash, oc_version(), OC_VERSION,
                OC_VERSION_NUMBER / 10000, OC_VERSION_NUMBER / 100 % 100, OC_VERSION_NUMBER % 100);
    oc_decref(rt, tuple);
    oc_runtime_free(rt);
}
EOF
} >user.cc
expect_text user.cc '&oc_set_add,'

version=$(pkg-config --modversion objcore)
read -ra flags <<<"$(pkg-config --cflags --libs objcore-pymalloc)"
for compiler in "g++ -std=c++11" "g++ -std=c++20" "clang++ -std=c++17"; do
    read -ra words <<<"$compiler"
    expect_status 0 "${words[@]}" -Wall -Wextra -pedantic -Werror user.cc -o user "${flags[@]}"
    expect_status 0 ./user
    # CPython's hash((True, 2, 3)).
    expect_equal "$(cat stdout)" "529344067295497451 $version $version $version"
done
expect_status 0 g++ -fsyntax-only -Iprefix/include -xc++ prefix/include/oc/*.h
