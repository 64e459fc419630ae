#!/usr/bin/env bash
# `objbench keys` as a user meets it.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
here=$SOURCE_DIR/tests/keys

# The published values, and the families' stored format.
expect_status 0 objbench keys --json --out families
family() {
    expect_json stdout ".families[] | select(.name == \"$1\") | $2"
}
family 'signed small ints' '.xxhash.keys == 104976 and .xxhash.distinct_hashes == 104976'
family 'signed small ints' '.legacy.distinct_hashes == 35380 and .legacy.cause == "tuple mixer"'
family cube '.xxhash | .keys == 1000000 and [.collisions[].found] == [0, 4, 0]'
family 'high-bit subsets' '.xxhash | .distinct_keys == 41664 and .distinct_hashes == 512'
family 'high-bit subsets' '.xxhash | .verdict == "slow" and .blame.frozenset_mixer == 41664 - 512'
family 'high-bit subsets' '.mixed | .distinct_hashes == 41664 and .verdict == "fine"'
expect_json stdout '[.families[] | select(.setting == "frozenset_hash") | .mixed | .verdict == "fine"
    and all(.set, .dict; .mean_probes < 1.1 * .random_mean_probes)] | length == 5 and all'
family 'high-bit ints' '.xxhash | .verdict == "slow" and .cause == "low bits"'
family grid '.xxhash.verdict == "fine"'
# The old hash only multiplied and xored, so no change could reach a lower bit.
expect_json stdout '.avalanche.legacy.matrix[7][0:7] | all(. == 0)'
expect_json stdout '.avalanche.xxhash.matrix[7][7] | . > 0.4 and . < 0.6'
# Whole words of CPython's FNV only ever carry upwards.
expect_json stdout '.str_families[] | select(.name == "padded columns") | .siphash13.verdict == "fine" and .fnv.verdict == "slow"'
expect_json stdout '.str_avalanche | .siphash13.bias < 0.03 and .fnv.bias > 0.3'
expect_json stdout '[.hashes[] | select(.protection == "keyed").name] == ["siphash13", "siphash24"]'
expect_json stdout '[.hashes[].speed[].ns_per_op] | length >= 13 and all(. > 0)'
expect_text families/report.md 35,380
expect_text families/report.html 'Hash quality'

printf '(501, -1)\n(501, -2)\n(501, -2)\n("<b>", 1)\n' >"pair of.keys"
expect_status 0 objbench keys "pair of.keys" --out report
expect_text stdout 'The items are to blame'
expect_text stdout 'line 2: (501, -2)'
expect_json report/keys.json '.keys == 4 and .distinct_keys == 3 and .distinct_hashes == 2'
expect_equal "$(jq -sc 'map([paths]) | .[0] - .[1]' "$here/keys-v1.json" report/keys.json)" '[]'
expect_equal "$(jq -c .pile_ups report/keys.json)" "$(jq -c .pile_ups "$here/keys-v1.json")"
expect_status 0 objbench report report --out redrawn
cmp report/report.md redrawn/report.md || fail "the redrawn report differs"
expect_status 0 objbench report "$here/keys-v1.json" --out old
expect_text stdout '1 collision, too few to matter much in a set.'
expect_text stdout 'line 2: (501, -2)'

# As NumPy 2 prints keys, and what it gives for float(np.float32(0.1)) and float(np.float16(0.1)).
printf '%s\n' 'np.int64(-1)' "(np.float64(1.5), np.str_('a'), np.True_)" 'np.float32(0.1)' 'np.float16(0.1)' \
    "np.bytes_(b'ab')" 'np.uint64(18446744073709551615)' | expect_status 0 objbench keys - --each
mv stdout numpy
printf '%s\n' -1 "(1.5, 'a', True)" 0.10000000149011612 0.0999755859375 "b'ab'" 18446744073709551615 |
    expect_status 0 objbench keys - --each
cmp numpy stdout || fail "NumPy's scalars are not the plain values"

printf 'frozenset({0, %s})\n' '0x80000000000000, 0x1d80000000000000' '0x100000000000000, 0x400000000000000' >masks.keys
for hashes in plain:1 mixed:2; do
    expect_status 0 objbench keys masks.keys --json --frozenset-hash "${hashes%:*}"
    expect_json stdout ".distinct_hashes == ${hashes#*:}"
done

echo 'frozenset({1, 2, 3})' | expect_status 0 objbench keys - --out whole
expect_text stdout 'No verdict'
expect_json whole/keys.json '.verdict == "none"'

printf '\xef\xbb\xbf# hashes\r\n-9223372036854775808\t<a>\r\n\r\n 7  b # c \r\n7' >my.hashes
expect_status 0 objbench keys --hashes my.hashes --json
expect_json stdout '.distinct_keys == 3 and .blame.own_hash == 1 and .pile_ups[0].examples[0] == {line: 4, key: "b # c"}'
for line in '1,234 a' 'hash label' '1.5e3 a' '18446744073709551616 a'; do
    echo "$line" | expect_status 2 objbench keys --hashes -
    expect_text stderr '-:1:'
done

printf '("<script>", -1)\n("<script>", -2)\n' | expect_status 0 objbench keys - --out markup
expect_text markup/report.html '&lt;script&gt;'

printf '(3, 3)\r\n(-3, -3)' | expect_status 0 objbench keys /dev/stdin --each --tuple-hash legacy
expect_equal "$(cut -f 2 stdout | xargs)" 'hash 3713083796994153381 3713083796994153381'

# A line that spans several reads of a pipe.
expect_status 0 objbench keys <(echo "($(seq -s, 300000))") --each
expect_equal "$(tail -1 stdout | cut -f 3)" $((48 + 8 * 300000))

# Multiples of 2**61 - 1 all hash to 0. A real set would make 2e10 comparisons.
colliding() {
    seq "$1" | awk '{ printf "0x%xffffffff%07x\n", 2 * $1 - 1, 2 ^ 28 - $1 }'
}
colliding 200000 >colliding.keys
expect_status 0 objbench keys colliding.keys --out colliding
expect_text stdout capped
expect_json colliding/keys.json '.distinct_keys == 200000 and .distinct_hashes == 1'
expect_json colliding/keys.json '.verdict == "slow" and .set.max_probes >= 200000'

echo "frozenset({$(colliding 1000 | paste -sd,)})" | expect_status 0 objbench keys -
echo "frozenset({$(colliding 1001 | paste -sd,)})" | expect_status 2 objbench keys -
expect_text stderr 'past the limit of 1000 members with one hash'

deepest="$(printf '(%.0s' {1..500})1$(printf ',)%.0s' {1..500})"
printf '%s\n' "$deepest" "${deepest/1/1.0}" | expect_status 0 objbench keys - --json
expect_json stdout '.distinct_keys == 1'

printf '1\n(2, [3])\n' >bad.keys
expect_status 2 objbench keys bad.keys
expect_text stderr 'bad.keys:2:5: a list is unhashable'
[[ ! -s stdout ]] || fail "a bad file printed results"
expect_status 2 objbench keys missing.keys
expect_text stderr 'missing.keys: No such file'
head -c 70000000 /dev/zero >endless.keys
expect_status 2 objbench keys endless.keys
expect_text stderr 'past the limit of 64 MiB'
for usage in '--each --json' '--tuple-hash md5' '--str-hash legacy' '--frozenset-hash fnv' '--hashes --hash-seed 1' '--hash-seed -1' '--hash-seed 4294967296' bad.keys; do
    read -ra options <<<"$usage"
    expect_status 2 objbench keys "pair of.keys" "${options[@]}"
done
expect_status 2 objbench keys --each
! objbench keys "pair of.keys" --each >/dev/full 2>stderr || fail "a full disk went unnoticed"
