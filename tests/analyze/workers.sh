#!/usr/bin/env bash
# One answer for all the processes of a recording, and for no others.
# shellcheck source=helpers.sh
source "$SOURCE_DIR/tests/analyze/helpers.sh"

analyze <<'PY'
import os, subprocess, sys
class Reply: pass
def leaks(kept=[]):
    for n in range(2000):
        kept.append(b"x" * (2000 + n % 2))
def cycles():
    for n in range(5000):
        reply = Reply()
        reply.me, reply.data = reply, b"x" * (3000 + n % 2)
if sys.argv[1:]:
    sys.exit(leaks())
table = b"t" * (5_000_000 + len(sys.argv))
for work in leaks, cycles:
    if os.fork() == 0:
        work()
        os._exit(0)
    os.wait()
subprocess.run([sys.executable, "-S", "app.py", "spawned"], check=True)
PY
expect_verdict growth "in 2 of 4 processes"
expect_text stdout "Reply, made at"
expect_json app.json '.findings == ["growth", "cycles"]
    and [.processes[].verdict] == ["fine", "growth", "cycles", "growth"]'
# Both leaks are on one row, and the table that the forks inherit counts once.
expect_json app.json '.sites[0] | .line == 5 and .live_bytes > 8e6 and .live_bytes < 8.3e6'
expect_json app.json '[.sites[] | select(.line == 12 and (.file | endswith("app.py"))) | .live_bytes]
    | add | . > 5e6 and . < 5.1e6'

expect_status 0 objbench analyze app.2.trace --json
expect_json stdout '.verdict == "cycles" and .processes == null and .total.live_bytes > 5e6'

# The workers' files stay from the earlier recording.
expect_status 0 objbench record --follow -o app.trace -- "$PYTHON" -S -c pass
expect_status 0 objbench analyze app.trace
expect_text stdout "verdict: fine"
expect_text stdout "Left out: 3 numbered traces"
expect_status 0 objbench analyze app.trace app.2.trace --json
expect_json stdout '[.processes[].verdict] == ["fine", "cycles"]'
