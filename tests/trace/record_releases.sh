#!/usr/bin/env bash
# Every release with the GIL is recorded, lines and values included, with no rebuild.
# shellcheck source=helpers.sh
source "$SOURCE_DIR/tests/trace/helpers.sh"
# shellcheck source=../support/releases.sh
source "$SOURCE_DIR/tests/support/releases.sh"
list_sites=$1

cat >app.py <<'END'
import copy
class Marker: __slots__ = ()
blocks = [None] * 1000
for i in range(1000): blocks[i] = b"x" * (9000 + i % 2)
markers = [Marker() for _ in range(500)]
copied = copy.deepcopy([[i] for i in range(300)])
table = {(i * (2**61 - 1), "a"): 0 for i in range(30)}
END
for release in "${releases[@]}"; do
    need_release "$release"
    if [[ $release == *t ]]; then
        expect_status 2 objbench record -o app.trace -- "$python" -S -B app.py
        expect_text stderr "cannot record a free-threaded build"
        continue
    fi
    expect_status 0 objbench record --values -o app.trace -- "$python" -S -B app.py
    "$list_sites" app.trace >sites.json
    own='(.file | endswith("app.py"))'
    expect_equal "$(($(total bytes "$own and .line == 4") / 100000))" 90
    (($(total blocks '(.file | endswith("copy.py")) and .caller_line == 6') >= 300)) ||
        fail "$release: copy.py has not its caller"
    if [[ $release != 3.12 ]]; then
        expect_equal "$(total blocks "$own and .line == 5 and .type == \"Marker\"")" 500
        (($(total unequal "$own and .line == 7") >= 435)) || fail "$release: too few comparisons"
    fi
    replay
    expect_json summary.json ".warning == null and .events.hashes > 30 and (.python | startswith(\"$release\"))"
    expect_text stdout "Predicted for the program"
done
