#!/usr/bin/env bash
# Each allocation and each lookup is put down to the right line.
# shellcheck source=helpers.sh
source "$SOURCE_DIR/tests/trace/helpers.sh"
list_sites=$1

mkdir site-packages
cat >site-packages/lib.py <<'END'
def outer(kind): return inner(kind)
def inner(kind):
    return kind()
def stream(kind):
    while True: yield inner(kind)
END
cat >'café.py' <<'END'
import dataclasses, datetime, enum, lib, uuid
class Marker: __slots__ = ()
def make():
    for _ in range(300): Marker()
    for _ in range(20):
        lib.outer(Marker)
        lib.outer(Marker); lib.outer(Marker)
make()
for line in range(1, 51):
    exec(compile("\n" * (line - 1) + "Marker()", "short-lived.py", "exec"))
class Cell:
    def __hash__(self): return 7
    def __eq__(self, other): return self is other
@dataclasses.dataclass(frozen=True)
class Point: x: int
class Colour(enum.Enum):
    A, B, C = range(3)
    def __hash__(self): return 1
prime = 2**61 - 1
cells = [Cell() for _ in range(100)]
by_cell = dict.fromkeys(cells)
by_point = {Point(i * prime): 0 for i in range(50)}
by_uuid = {uuid.UUID(int=i * prime): 0 for i in range(40)}
by_tuple = {(i * prime, 1): 0 for i in range(30)}
by_colour = {colour: 0 for colour in (Colour.A, Colour.B, Colour.C)}
days = {datetime.date.fromordinal(1 + i): 0 for i in range(60)}
hash(cells[-1]); cells[-1] in cells
pairs = set()
for cell in cells[:2]: pairs.add(cell)
secret = "hunter" + str(2**20); hash(secret)
source = lib.stream(Marker)
for _ in range(5):
    next(source)
    next(source); next(source)
END
export PYTHONPATH=$PWD/site-packages

# expect_lookups LINE TYPE KEYS: adding that many keys of one hash compares each with all before it.
expect_lookups() {
    local rows="(.file | endswith(\"café.py\")) and .line == $1 and .type == \"$2\""
    expect_equal "$(total lookups "$rows")" "$3"
    (($(total unequal "$rows") >= $3 * ($3 - 1) / 2)) || fail "too few comparisons on line $1"
    # A probe sequence may come back to a slot.
    (($(total unequal "$rows") <= $3 * $3 + 10)) || fail "too many comparisons on line $1"
}

for values in --values --no-values; do
    expect_status 0 objbench record -o app.trace "$values" -- "$PYTHON" -S -B 'café.py'
    "$list_sites" app.trace >sites.json
    markers='.type == "Marker"'
    expect_equal "$(total blocks "$markers and .file == \"$PWD/café.py\" and .function == \"make\"
        and .line == 4 and .caller_line == 0")" 300
    for caller in "6 20" "7 40" "33 5" "34 10"; do
        expect_equal "$(total blocks "$markers and .function == \"inner\" and .line == 3
            and .caller_line == ${caller% *}")" "${caller#* }"
    done
    # Code objects that take each other's addresses keep their own lines.
    expect_equal "$(jq -s "map(select($markers and .file == \"short-lived.py\").line) | sort
        == [range(1; 51)]" sites.json)" true

    expect_lookups 21 Cell 100
    expect_lookups 22 Point 50
    expect_lookups 23 UUID 40
    expect_lookups 24 tuple 30
    expect_lookups 25 Colour 3
    expect_lookups 29 Cell 2
    expect_equal "$(total lookups '.line == 26 and .type == "datetime.date"')" 60
    # Neither well-spread keys nor the search of a list count.
    expect_equal "$(total unequal '(.file | endswith("café.py")) and (.line == 26 or .line == 27)')" 0
done

# holds TEXT: whether app.trace's events do.
holds() {
    "$PYTHON" -B -c 'import os, sys; sys.path.insert(0, sys.argv[1]); import check_private
events = b"".join(check_private.chunks(open("app.trace", "rb").read()))
print(os.fsencode(sys.argv[2]) in events)' "$SOURCE_DIR/workloads/trace/recordings" "$1"
}
expect_equal "$(holds hunter1048576) $(holds café.py)" "False True"
# An import lists the script's folder, and hashes each name in it.
touch customers.csv
expect_status 0 objbench record -o app.trace --values --no-paths -- "$PYTHON" -S -B "$PWD/café.py"
expect_equal "$(holds hunter1048576) $(holds café.py)" "True False"
expect_equal "$(holds customers) $(holds lib.py)" "False False"
"$list_sites" app.trace >sites.json
expect_equal "$(total blocks '.type == "Marker" and .line == 4 and .function == "make"
    and (.file | test("^<file [0-9]+>$"))')" 300

# A service's trace ends at its size limit, and must have the lookups up to there.
record 0 '
class Cell:
    def __hash__(self): return 7
cells = {Cell() for _ in range(100)}
mark(50000)
for _ in range(30000): hash(os.urandom(40))' --values --max-size 1M
expect_text stderr "--max-size reached"
"$list_sites" app.trace >sites.json
expect_equal "$(total lookups '.type == "Cell"')" 100
