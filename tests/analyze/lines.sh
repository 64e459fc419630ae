#!/usr/bin/env bash
# Lines, their callers and their lookups, against what CPython itself counts.
# shellcheck source=helpers.sh
source "$SOURCE_DIR/tests/analyze/helpers.sh"

mkdir site-packages
echo 'def make(n): return b"x" * n' >'site-packages/maker.py'
analyze <<'PY'
import sys; sys.path.insert(0, "site-packages"); import maker
first = [maker.make(1000) for _ in range(2000)]
second = [maker.make(1000) for _ in range(1000)]
own = [b"%600d" % i for i in range(3000)]
PY
"$PYTHON" -S -X tracemalloc -c '
import runpy, tracemalloc
kept = runpy.run_path("app.py")
lines = tracemalloc.take_snapshot().statistics("lineno")
print(*(each.size for each in lines[:2]))' >traced
read -r in_maker in_own <traced
# shellcheck disable=SC2016
near='def near($wanted): . / $wanted | . > 0.99 and . < 1.01;'
maker='[.sites[] | select(.file | endswith("maker.py")) | select(.live_bytes > 1e5)]'
expect_json app.json "$near $maker | map(.live_bytes) | add | near($in_maker)"
expect_json app.json "$maker | map([.caller.line, .live_blocks, .in_library]) | sort
    == [[2, 2000, true], [3, 1000, true]]"
expect_json app.json "$near .sites[] | select(.line == 4 and (.file | endswith(\"app.py\")))
    | .caller == null and (.live_bytes | near($in_own))"

# The stacks leave out nothing, and put the caller first.
for measure in live peak allocated pinned; do
    expect_equal "$(awk '{sum += $NF} END {printf "%.0f", sum}' "out/$measure.folded")" \
        "$(jq ".total.${measure}_bytes" app.json)"
done
grep -qE 'app\.py:2\);make \(.*maker\.py:1\) 2066000$' out/live.folded || fail "no stack for line 2"
cmp app.json out/analysis.json
expect_status 0 objbench report out/results.json --out again
cmp out/report.md again/report.md

analyze <<'PY'
class Cell:
    unequal = 0
    def __init__(self, x, y): self.x, self.y = x, y
    def __hash__(self): return self.x ^ self.y
    def __eq__(self, other):
        Cell.unequal += 1
        return (self.x, self.y) == (other.x, other.y)
cells = [Cell(x, y) for x in range(32) for y in range(32)]
slow = set(cells)
fast = {(cell.x, cell.y) for cell in cells}
print(Cell.unequal)
PY
expect_json app.json ".slow_lookups | map([.line, .type, .lookups, .unequal_comparisons])
    == [[9, \"Cell\", 1024, $(<printed)]]"
expect_verdict fine "app.py:9"
