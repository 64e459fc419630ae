#!/usr/bin/env bash
# --hash NAME=LIB.so in each command that takes it.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"

for kind in GOOD TUPLES_ONLY NO_SYMBOLS COUNTS_CALLS SEEDED_BY_PROCESS READS_PAST_END CRASHES; do
    cc -shared -fPIC -DKIND=$kind "$SOURCE_DIR/tests/keys/own_hashes.c" -o $kind.so
done
mv GOOD.so "my hash.so"
digest=$(sha256sum <"my hash.so" | cut -d ' ' -f 1)
mine=(--hash "mine=my hash.so")

# The bytes hash is Java's, for which 'Aa' and 'BB' are both 2112.
printf '%s\n' '(1, 2, 3)' "'Aa'" "'BB'" >few.keys
expect_status 0 objbench keys few.keys "${mine[@]}" --each --out few
expect_equal "$(cut -f 2 stdout | xargs)" 'hash 1002003 2112 2112'
expect_json few/keys.json ".cause == \"str hash\" and .str_hash_sha256 == \"$digest\""
expect_status 0 objbench keys few.keys "${mine[@]}" --tuple-hash mine --json
expect_json stdout '.tuple_hash == "mine" and .str_hash == "siphash13" and .distinct_hashes == 3'

# refused_hash SPEC TEXT
refused_hash() {
    refused "$2" objbench keys few.keys --hash "$1" --out never
}
refused_hash x=NO_SYMBOLS.so 'exports neither'
refused_hash x=COUNTS_CALLS.so 'not repeatable'
refused_hash x=READS_PAST_END.so 'not repeatable'
refused_hash x=SEEDED_BY_PROCESS.so 'not repeatable'
refused_hash x=CRASHES.so CRASHES.so
refused_hash x=few.keys 'cannot be loaded'
refused_hash x=absent.so absent.so
refused_hash fnv=TUPLES_ONLY.so 'taken'
refused_hash TUPLES_ONLY.so NAME=LIB.so

small=(--workloads 'hash/tuple_cold/3,hash/str_cold/4' --rounds 1)
expect_status 2 objbench run "${small[@]}" --hash x=TUPLES_ONLY.so --arms pymalloc:str_hash=x
expect_text stderr "not 'x'"

# Each hash changes the checksum of its own workload and of no other.
expect_status 0 objbench run "${small[@]}" "${mine[@]}" --arms pymalloc --quick --measure time,count --out run
checksums() {
    jq -r --arg w "$1" '[.rows[] | select(.workload == $w)] | .[0].checksum as $usual |
        map(select(.checksum != $usual).arm) | join(" ")' run/results.json
}
expect_equal "$(checksums hash/tuple_cold/3)" pymalloc:tuple_hash=mine
expect_equal "$(checksums hash/str_cold/4)" pymalloc:str_hash=mine
expect_json run/results.json ".context[\"hash.mine\"] == \"$digest\""
expect_json run/results.json '[.sections.hash_quality.hashes[] | select(.name == "mine").protection] == ["unknown", "unknown"]'

expect_status 0 objbench sweep str_hash "${small[@]}" "${mine[@]}" --arms pymalloc --quick --out sweep
expect_json sweep/results.json '[.rows[].arm] | any(endswith("str_hash=mine")) and any(endswith("str_hash=fnv"))'

# Only the default hashes are checked against a trace's recorded values.
expect_status 0 objbench run --trace "$SOURCE_DIR/tests/trace/sample-v1.trace" "${mine[@]}" --quick --rounds 1 \
    --arms pymalloc:tuple_hash=mine:str_hash=mine --measure count --out replay
