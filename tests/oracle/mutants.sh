#!/bin/bash
# mutants.sh CC ARCHIVE...: builds a copy of the set and dict code in which one rule at a time can be made
# wrong, and checks that the committed transcripts of CPython expose each of them.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
compiler=$1
oracle=$SOURCE_DIR/tests/oracle
cp -r "$SOURCE_DIR/impl/src" src

# mutate OLD NEW, in $file
mutate() {
    local text
    text=$(<"src/$file")
    [[ $text == *"$1"* ]] || fail "nothing to mutate for: $1"
    printf '%s\n' "${text/"$1"/"$2"}" >"src/$file"
}
file=set_table.h
mutate 'OC_SET_LINEAR_PROBES = 9,' $'\n#define OC_SET_LINEAR_PROBES (wrong == 1 ? 8 : 9)'
mutate 'OC_SET_PERTURB_SHIFT = 5,' $'\n#define OC_SET_PERTURB_SHIFT (wrong == 2 ? 4 : 5)'
mutate 'fill * 5 >=' 'wrong == 3 ? fill * 3 >= set->mask * 2 : fill * 5 >='
mutate 'used > 50000' 'used > (wrong == 4 ? 100000 : 50000)'
file=dict_table.h
mutate 'OC_DICT_PERTURB_SHIFT = 5,' $'\n#define OC_DICT_PERTURB_SHIFT (wrong == 5 ? 4 : 5)'
mutate '(3 * entries + 1) / 2' '(wrong == 6 ? 2 * entries : (3 * entries + 1) / 2)'
file=dict_lookup.c
mutate 'dict->used * 3' 'dict->used * (wrong == 7 ? 2 : 3)'
mutate '|| may_have_dummies(self, of)' '|| (wrong != 8 && may_have_dummies(self, of))'
mutate 'last, OC_HASH_UNSET' 'last, wrong == 9 ? 0 : OC_HASH_UNSET'
file=dict.c
mutate 'entry_count * 2 / 3' 'entry_count * (wrong == 10 ? 3 : 2) / 3'
mutate '&& is_tight(source)' '&& wrong != 11 && is_tight(source)'
file=dict_table.c
mutate 'kind == OC_DICT_UNICODE;' 'kind == OC_DICT_UNICODE && wrong != 12;'

cat >wrong.c <<'END'
#include <stdlib.h>
int wrong;
__attribute__((constructor)) static void choose(void) { wrong = atoi(getenv("WRONG")); }
END
echo 'extern int wrong;' >wrong.h

# Without __SSE2__ this is also the probing code of other processors.
read -ra glib < <(pkg-config --libs glib-2.0)
"$compiler" -std=gnu11 -D_GNU_SOURCE -w -U__SSE2__ -include wrong.h -I"$SOURCE_DIR/impl/include" \
    -o replay wrong.c src/set*.c src/dict{,_lookup,_table}.c "$oracle/replay_main.c" "${@:2}" "${glib[@]}" -lm -pthread

for vectors in sample.txt edges.txt; do
    expect_status 0 env WRONG=0 ./replay <"$oracle/vectors/$vectors"
done

# expect_caught RULE VECTORS
expect_caught() {
    expect_status 1 env WRONG="$1" ./replay <"$oracle/vectors/$2"
    grep -Eq 'mismatch in ((frozen)?set|dict|view)\.' stderr || fail "no table's operation exposed rule $1"
}
expect_caught 1 sample.txt
expect_caught 2 sample.txt
expect_caught 3 sample.txt
expect_caught 4 edges.txt
for rule in {5..12}; do
    expect_caught "$rule" sample.txt
done
