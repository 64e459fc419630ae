#!/usr/bin/env bash
# A leak is found however the program ends, and start-up, imports and built data are none.
# shellcheck source=helpers.sh
source "$SOURCE_DIR/tests/analyze/helpers.sh"

# Three quarters of 2,000 strs of 4,000 bytes pile up after the first quarter.
cat >app.py <<'PY'
import asyncio, os, signal, sys
async def fetch(n):
    return "r" * 4000 + str(n)
async def main(ending):
    tasks, stop = set(), asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    while not stop.is_set():
        tasks.add(task := asyncio.create_task(fetch(len(tasks))))
        await task
        if len(tasks) == 2000:
            if ending == "return": return
            os.kill(os.getpid(), getattr(signal, ending))
try: asyncio.run(main(sys.argv[1]))
except KeyboardInterrupt: print("stopped")
PY
for ending in return SIGINT SIGTERM; do
    analyze_command "$PYTHON" -S app.py "$ending"
    expect_verdict growth "frees them as it ends"
    expect_json app.json '.findings == ["growth"]
        and (.sites[0] | .line == 3 and .grown_bytes > 5.5e6 and .grown_bytes < 6.8e6)'
done

# A slow loop of one line makes fewer blocks than the interpreter's start-up does.
analyze <<'PY'
import os, signal, time
def main():
    leak = []
    while time.sleep(0.002) is None:
        leak.append(os.urandom(10_000))
        if len(leak) == 250: os.kill(os.getpid(), signal.SIGINT)
try: main()
except KeyboardInterrupt: pass
PY
expect_verdict growth "app.py:5"

# A leak is no garbage because the collector frees it: here with the cycle that holds it, and then
# as cycles that a list held.
analyze <<'PY'
class Server:
    def __init__(self): self.handler, self.log = self.serve, []
    def serve(self, n):
        self.log.append({"text": b"x" * (10_000 + n)})
def main():
    server = Server()
    for n in range(1000, 1600):
        server.handler(n)
main()
PY
expect_verdict growth "One late collection"
expect_json app.json '.findings == ["growth"] and .sites[0].line == 4'
analyze <<'PY'
class Node: pass
def main():
    kept = []
    for n in range(20_000):
        kept.append(node := Node())
        node.me, node.text = node, b"x" * (300 + n % 2)
main()
PY
expect_verdict growth "app.py:6"
expect_json app.json '.findings == ["growth"]'

# Imports, at the start or on the way, hide no leak and are none.
analyze_command "$PYTHON" -c pass
expect_verdict fine "no steady growth"
analyze <<'PY'
for name in "argparse asyncio decimal email.parser http.client logging unittest".split():
    __import__(name)
PY
expect_json app.json '.verdict == "fine" and .total.grown_bytes < 1e4 and .total.live_bytes > 4e6'
analyze <<'PY'
import asyncio, unittest
leak = []
for n in range(1000):
    try: import absent
    except ImportError: leak.append(b"x" * (3000 + n))
PY
expect_verdict growth "app.py:5"

# Loading makes nine blocks in ten, and then the program works on at that level, for twice as long.
analyze <<'PY'
import time
began, table = time.monotonic(), {}
for n in range(100_000):
    table[n] = b"x" * (100 + n % 2)
time.sleep(0.3 + 2 * (time.monotonic() - began))
for n in range(10_000):
    str(n)
PY
expect_verdict fine "no steady growth"

# Data that one statement builds, and a cache that has filled, are dropped by a function that ends.
analyze <<'PY'
def main():
    table = [b"x" * (200_000 + n) for n in range(1000, 1100)]
    return len(table)
main()
PY
expect_json app.json '.findings | index("growth") == null'
analyze <<'PY'
def main():
    cache = {}
    for n in range(30_000):
        cache[n % 4000] = b"x" * (1000 + n % 2)
main()
PY
expect_verdict fine "no steady growth"
