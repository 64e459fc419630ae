#!/bin/bash
# mutants.sh CC ARCHIVE...: builds a copy of the set code in which one rule at a time can be made
# wrong, and checks that the committed transcripts of CPython expose each of them.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
compiler=$1
oracle=$SOURCE_DIR/tests/oracle
cp -r "$SOURCE_DIR/impl/src" src

# mutate OLD NEW
mutate() {
    local text
    text=$(<src/set_table.h)
    [[ $text == *"$1"* ]] || fail "nothing to mutate for: $1"
    printf '%s\n' "${text/"$1"/"$2"}" >src/set_table.h
}
mutate 'OC_SET_LINEAR_PROBES = 9,' $'\n#define OC_SET_LINEAR_PROBES (wrong == 1 ? 8 : 9)'
mutate 'OC_SET_PERTURB_SHIFT = 5,' $'\n#define OC_SET_PERTURB_SHIFT (wrong == 2 ? 4 : 5)'
mutate 'fill * 5 >=' 'wrong == 3 ? fill * 3 >= set->mask * 2 : fill * 5 >='
mutate 'used > 50000' 'used > (wrong == 4 ? 100000 : 50000)'

cat >wrong.c <<'END'
#include <stdlib.h>
int wrong;
__attribute__((constructor)) static void choose(void) { wrong = atoi(getenv("WRONG")); }
END
echo 'extern int wrong;' >wrong.h

# Without __SSE2__ this is also the probing code of other processors.
read -ra glib < <(pkg-config --libs glib-2.0)
"$compiler" -std=gnu11 -D_GNU_SOURCE -w -U__SSE2__ -include wrong.h -I"$SOURCE_DIR/impl/include" \
    -o replay wrong.c src/set*.c "$oracle/replay_main.c" "${@:2}" "${glib[@]}" -lm -pthread

for vectors in sample.txt edges.txt; do
    expect_status 0 env WRONG=0 ./replay <"$oracle/vectors/$vectors"
done

# expect_caught RULE VECTORS
expect_caught() {
    expect_status 1 env WRONG="$1" ./replay <"$oracle/vectors/$2"
    grep -Eq 'mismatch in (frozen)?set\.' stderr || fail "no set operation exposed rule $1"
}
expect_caught 1 sample.txt
expect_caught 2 sample.txt
expect_caught 3 sample.txt
expect_caught 4 edges.txt
