#!/usr/bin/env bash
# Verdicts on real libraries: httpx, gunicorn and pyarrow. The servers are ours, on loopback.
# shellcheck source=helpers.sh
source "$SOURCE_DIR/tests/analyze/helpers.sh"
# shellcheck source=../support/releases.sh
source "$SOURCE_DIR/tests/support/releases.sh"
need_release tools

cat >service.py <<'PY'
def application(environment, start_response):
    body = b"x" * 200_000
    start_response("200 OK", [("Content-Length", str(len(body)))])
    return [body]
PY
cat >client.py <<'PY'
import sys
exec(sys.argv[2])
import httpx
with httpx.Client(trust_env=False, timeout=60) as client:
    for _ in range(200):
        client.get(sys.argv[1]).raise_for_status()
PY
objbench record --follow -o server.trace -- \
    "$python" -B -m gunicorn --workers 2 --bind 127.0.0.1:0 service 2>server.log &
server=$!
trap 'kill "$server" 2>/dev/null || true; rm -rf "$scratch"' EXIT
for _ in {1..600}; do
    url=$(grep -o -m1 'http://127.0.0.1:[0-9]*' server.log) && break
    sleep 0.1
done
analyze_command "$python" client.py "${url:?the server did not start}" pass
expect_verdict cycles "Response, made at"
expect_json app.json '.findings == ["cycles"]
    and (.sites[0] | (.file | endswith("httpx/_models.py")) and .caller.line == 6)'
waited=$(jq .total.waiting_bytes app.json)
analyze_command "$python" client.py "$url" "$(grep -o 'import gc; .*' stdout)"
expect_json app.json ".total.waiting_bytes < $waited / 2"

kill "$server"
wait "$server"
expect_status 0 objbench analyze server.trace --json
expect_json stdout '.verdict == "fine" and [.processes[].verdict] == ["fine", "fine", "fine"]'

cat >app.py <<'PY'
import pyarrow
columns = [pyarrow.repeat(n, 1_000_000) for n in range(10)]
del columns
PY
analyze_command "$python" app.py
expect_verdict unexplained "ARROW_DEFAULT_MEMORY_POOL=system"
expect_text stdout "pyarrow's own allocator"
expect_no_text stdout "objbench live"
expect_json app.json '.peak.library.bytes >= 80e6'
