#!/usr/bin/env bash
# usage: analyze_check.sh PYTHON, with objbench on PATH. PYTHON needs sympy and mypy.
# Prints the peak RSS of `analyze`, replays included, on one live set at two lengths, and its
# verdicts on two programs that simply hold their data. Fails if either misses its target.
set -euo pipefail
python=$1
programs=$(realpath "$(dirname "$0")/../../workloads/trace/programs")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

peak_kib() {
    objbench record --no-values -o app.trace -- "$python" -S -c "
cache = {}
for i in range($1): cache[i % 100_000] = (str(i), i * 0.5)" >&2
    "$python" -S -c '
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp("objbench", sys.argv[1:], os.environ, file_actions=quiet), 0)
print(usage.ru_maxrss)
sys.exit(status != 0)' objbench analyze app.trace
}
usual=$(peak_kib 200_000)
long=$(peak_kib 2_000_000)
echo "peak RSS: $usual KiB, and $long KiB at ten times the length"
((long * 10 <= usual * 11))

for name in sympy_algebra mypy_check; do
    objbench record --no-values -o app.trace -- "$python" "$programs/$name.py" >&2
    verdict=$(objbench analyze app.trace --json | jq -r .verdict)
    echo "$name: $verdict"
    [[ $verdict == growth || $verdict == fine ]]
done
