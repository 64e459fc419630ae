#!/usr/bin/env bash
# `keys --each` against real CPython, which evaluates each line and fills a real set.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
need_python
here=$SOURCE_DIR/tests/keys
data=$SOURCE_DIR/workloads/keys/data

"$PYTHON" "$here/oracle.py" random >random.keys
for keys in "$here/every_form.keys" random.keys "$data/unicode.keys"; do
    for seed in 0 4294967295; do
        PYTHONHASHSEED=$seed "$PYTHON" "$here/oracle.py" each "$keys" >wanted
        expect_status 0 objbench keys "$keys" --each --hash-seed "$seed"
        diff wanted stdout >differences || fail "$keys, seed $seed:"$'\n'"$(head differences)"
    done
done

# A dict of strs is rebuilt when another type arrives, which can double it early.
{ seq -f "'%g'" 30 && echo 1; } >strs_first.keys
seq 5 >five.keys
seq 6 >six.keys
for keys in random.keys strs_first.keys five.keys six.keys "$data/unicode.keys"; do
    expect_status 0 objbench keys "$keys" --json
    expect_equal "$(jq -r '.dict | "\(.slots) \(.mean_probes * .keys | round)"' stdout)" \
        "$(PYTHONHASHSEED=0 "$PYTHON" "$here/oracle.py" dict "$keys")"
done

# A probe sequence may come back to a slot, and compare with its key again: that of -2 does.
printf -- '-1\n-2\n' >minus.keys
for keys in random.keys minus.keys; do
    expect_status 0 objbench keys "$keys" --json
    expect_equal "$(jq '.set, .dict | .extra_comparisons * .keys | round' stdout)" \
        "$(PYTHONHASHSEED=0 "$PYTHON" "$here/oracle.py" counted "$keys")"
done
expect_json stdout '.set.extra_comparisons == 6.5'

# Each key is in its first slot, and together they fill the way that a lookup of 77 goes.
awk 'BEGIN { for (slot = perturb = 77; n++ < 2500; slot = (5 * slot + 1 + perturb) % 4096) {
    print slot + 8192; perturb = int(perturb / 32) } }' >chain.keys
seq 0 2 510 >evens.keys
for keys in evens.keys chain.keys; do
    expect_status 0 objbench keys "$keys" --json
    expect_json stdout ".dict.mean_miss_probes / $("$PYTHON" "$here/oracle.py" misses "$keys")
        | . > 0.9 and . < 1.1"
done
expect_json stdout '[.verdict, .cause, .verdict_table] == ["slow", "absent keys", "dict"]'
expect_json stdout '.dict | .mean_probes < 1.01
    and (.random_mean_miss_probes * (1 - .keys / .slots) | . > 0.97 and . < 1.03)'

# The documented line, on keys that no keys file can hold.
write_hashes=$(grep "^open('my.hashes'" "$SOURCE_DIR/docs/keys.md")
expect_status 0 objbench keys --help
expect_text stdout "$write_hashes"
"$PYTHON" -c "
class Cell:
    def __init__(self, x, y): self.x, self.y = x, y
    def __hash__(self): return self.x ^ self.y
    def __repr__(self): return f'Cell({self.x},\\n {self.y})'
keys = [Cell(x, y) for x in range(60) for y in range(60)] * 2
$write_hashes"
expect_status 0 objbench keys --hashes my.hashes
expect_text stdout 'Slow in a set and in a dict. 3,600 distinct keys have only 64 distinct hashes'
expect_text stdout 'line 1: Cell(0, 0)'
cut -d ' ' -f 1 my.hashes | expect_status 0 objbench keys -
expect_text stdout --hashes

"$PYTHON" "$data/make_unicode_keys.py" | cmp - "$BUILD_DIR/share/objbench/data/unicode.keys" ||
    fail "unicode.keys is not what its script prints"
