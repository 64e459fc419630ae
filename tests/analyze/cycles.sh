#!/usr/bin/env bash
# Dead cycles, against what CPython counts and what the advice saves.
# shellcheck source=helpers.sh
source "$SOURCE_DIR/tests/analyze/helpers.sh"
# shellcheck source=../support/releases.sh
source "$SOURCE_DIR/tests/support/releases.sh"

cat >app.py <<'PY'
import gc, os, sys
class Body:
    def __init__(self, reply): self.reply = reply
class Note: pass
class Reply:
    def __init__(self):
        self.data = b"x" * size
        self.body, self.note = Body(self), Note()
size, sweeps = 30_000, [0]
gc.callbacks.append(lambda phase, info: sweeps.append(info["collected"]))
exec(sys.argv[2])
for n in range(int(sys.argv[1])):
    reply = Reply()
    if sys.argv[3:] == ["broken"]: reply.body.reply = None
print(max(sweeps) // 3, *[line.split()[1] for line in open("/proc/self/status") if "HWM" in line], flush=True)
if sys.argv[3:] == ["abrupt"]: os._exit(0)
PY
expect_cycles() {
    expect_verdict cycles "$1"
    expect_json app.json '.findings == ["cycles"] and .sites[0].line == 7 and .settings_tried == []'
}

# A reply is three containers, so CPython's own count gives the bytes that waited.
analyze_command "$PYTHON" -S app.py 3000 pass
read -r replies peak_kib <printed
expect_cycles "Reply, made at"
expect_json app.json ".sites[0].waiting_bytes / ($replies * 30033) | . > 0.98 and . < 1.02"
expect_json app.json '.types[0].type == "bytes"
    and ([.types[] | select(.cycles > 100) | [.type, .cycle_site.line]] == [["Reply", 13]])'
advice=$(grep -o 'import gc; .*' stdout)
read -r _ advised_kib < <("$PYTHON" -S app.py 3000 "$advice")
((advised_kib < peak_kib / 2)) || fail "'$advice' took $peak_kib KiB to $advised_kib"
# The line is that of `live`, and loses nothing that a program leaves to its exit.
expect_equal "$advice" 'import gc; gc.set_threshold(50)'
"$PYTHON" -S -c "$advice"$'\ndef f(): pass\nlog = open("log", "w"); log.write("the end")'
expect_text log "the end"

analyze_command "$PYTHON" -S app.py 3000 pass broken
expect_verdict fine "no steady growth"

# What is left at the end is no leak: with no collection before that at exit, with the collector
# off, or with no collection at exit.
analyze_command "$PYTHON" -S app.py 300 'gc.collect()'
expect_equal "$(cut -d' ' -f1 printed)" 0
expect_cycles "set_threshold"
analyze_command "$PYTHON" -S app.py 1000 'gc.disable()'
expect_cycles "gc.enable()"
analyze_command "$PYTHON" -S app.py 1950 'gc.collect()' abrupt
expect_cycles "set_threshold"

for release in 3.12 3.13 3.14.0 3.15; do
    need_release "$release"
    analyze_command "$python" -S app.py 3000 pass
    expect_cycles "Break the cycle"
    [[ $release == 3.12 ]] || expect_text stdout "Reply, made at"
done

# A leak beside the cycles is found too.
analyze <<'PY'
class Node: pass
leak = []
for n in range(8000):
    node = Node()
    node.me, node.data = node, b"x" * (4000 + n % 2)
    leak.append(b"y" * (400 + n % 2))
PY
expect_json app.json '.findings == ["growth", "cycles"]
    and (.sites | max_by(.grown_bytes).line == 6 and max_by(.waiting_bytes).line == 5)'

# A graph that is dropped and collected at once has not waited.
analyze <<'PY'
import gc
class Node: pass
graph = [Node() for _ in range(30_000)]
for node in graph: node.graph, node.data = graph, b"x" * (100 + len(graph) % 2)
del graph, node
gc.collect()
for n in range(200_000): str(n)
PY
expect_json app.json '.total.collected_bytes > 4e6 and .findings == []'
