#!/bin/bash
# mutants.sh CC: builds copies of the set code with one rule made wrong, and checks that the
# committed transcripts of CPython expose each of them.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
compiler=$1
oracle=$SOURCE_DIR/tests/oracle
read -ra glib_flags < <(pkg-config --cflags --libs glib-2.0)
flags=(-std=gnu11 -D_GNU_SOURCE -w -I"$SOURCE_DIR/impl/include")

# Everything that no mutation touches, built once.
mkdir rest
(
    cd rest
    sources=("$oracle"/{instruction,ledger,machine,observe,model_objcore,replay,replay_main}.c)
    for source in "$SOURCE_DIR"/impl/src/*.c; do
        [[ ${source##*/} == set* ]] || sources+=("$source")
    done
    "$compiler" "${flags[@]}" -c "${sources[@]}" "${glib_flags[@]}"
)

# build SED_SCRIPT
build() {
    rm -rf src
    cp -r "$SOURCE_DIR/impl/src" src
    sed -i "$1" src/set*
    "$compiler" "${flags[@]}" -o replay src/set*.c rest/*.o "${glib_flags[@]}" -lm -pthread
}

# expect_caught VECTORS SED_SCRIPT
expect_caught() {
    build "$2"
    ! diff -rq "$SOURCE_DIR/impl/src" src >/dev/null || fail "nothing to mutate for: $2"
    expect_status 1 ./replay <"$oracle/vectors/$1"
    grep -Eq 'mismatch in (frozen)?set\.' stderr || fail "no set operation exposed: $2"
}

# Unchanged, the same build agrees.
build ''
expect_status 0 ./replay <"$oracle/vectors/sample.txt"

expect_caught sample.txt 's/OC_SET_LINEAR_PROBES = 9/OC_SET_LINEAR_PROBES = 8/'
expect_caught sample.txt 's/OC_SET_PERTURB_SHIFT = 5/OC_SET_PERTURB_SHIFT = 4/'
expect_caught sample.txt 's/fill \* 5 >= set->mask \* 3/fill * 3 >= set->mask * 2/'
expect_caught edges.txt 's/used > 50000/used > 100000/'
