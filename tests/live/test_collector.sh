#!/usr/bin/env bash
# The collector is timed in every CPython and process, and its settings do what their lines do.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=tests/support/releases.sh
source "$SOURCE_DIR/tests/support/releases.sh"
need_python
exec </dev/null

live() {
    expect_status 0 objbench live --rounds 1 --out out --arms "$@"
}

# Two workers time their own collections, and are killed.
cat >workers.py <<'PY'
import gc, os, time
gc.disable()
for _ in range(2):
    if os.fork() == 0:
        heap = [[] for _ in range(100_000)]
        pauses = []
        for _ in range(5):
            start = time.thread_time_ns()
            gc.collect()
            pauses.append(time.thread_time_ns() - start)
        with open("pauses", "a") as log:
            print(*pauses, file=log)
        os.kill(os.getpid(), 9)
    os.wait()
os._exit(0)
PY
# No callback announces the collection that frees this heap. The second program's needs none.
cat >at_exit.py <<'PY'
import gc
gc.disable()
heap = [[] for _ in range(200_000)]
heap.append(heap)
PY
cat >no_cycles.py <<'PY'
heap = [str(i) for i in range(500_000)]
PY
pythons=("$PYTHON")
for release in 3.12 3.14.0 3.14t 3.15; do
    need_release $release
    pythons+=("$python")
done
for python in "${pythons[@]}"; do
    rm -f pauses
    live current:env.A=1 -- "$python" -I -S workers.py
    # shellcheck disable=SC2016
    jq -s --slurpfile live out/live.json '.[10:] as $own | $live[0].arms | map(.real) |
        [(map(.gc_ns.value) | add) / ($own | add),
         (map(.gc_longest_pause_ns.value) | max) / ($own | max)]' pauses >agreement
    expect_json agreement 'all(. > 0.9 and . < 1.1)'
    expect_json out/results.json '.context.hash_seed == "random"'
    live current:gc.freeze=exit -- "$python" -S at_exit.py
    expect_json out/live.json '.arms[0].real | .gc_share.value > 0.1 and .gc_share.value < 1'
    expect_json out/results.json '.context.hash_seed == "0"'
done
expect_json out/live.json '.arms[1].ratio.gc_ns.value < 0.2'
live pymalloc -- "$PYTHON" -S no_cycles.py
expect_json out/live.json '.arms[0].real.gc_share.value < 0.1'
live pymalloc -- "$PYTHON" -S -c 'import gc; gc.callbacks.clear()'
expect_json out/live.json '.arms[0].real | has("gc_ns") | not'

# The program sees the same under an arm as with that arm's line at its top.
cat >sees.py <<'PY'
import gc, os, sys
class Cycle:
    def __del__(self, mkdir=os.mkdir, name=f"finalised-{sys.argv[1]}-{os.getpid()}"):
        mkdir(name)
facts = [gc.get_threshold()[0], gc.get_freeze_count() > 1000]
for _ in range(2):
    young = []
    if os.fork() == 0:
        os._exit(not any(each is young for each in gc.get_objects()))
    facts.append(os.wait()[1] != 0)
cycle = Cycle()
cycle.itself = cycle
with open(sys.argv[1], "a") as log:
    print(*facts, file=log)
PY
expect_as_deployed() {
    rm -rf measured deployed finalised-*
    live "pymalloc:$1" -- "$PYTHON" -S sees.py measured
    { jq -r '.arms[1].python' out/live.json && cat sees.py; } >with_line.py
    "$PYTHON" -S with_line.py deployed
    expect_equal "$(cat deployed)" "$2"
    expect_equal "$(grep -cx "$2" measured)" "$3"
    expect_equal "$(find . -name 'finalised-*' | cut -d- -f2 | sort | xargs)" "$4"
}
expect_as_deployed gc.threshold=5000:gc.freeze=exit '5000 False False False' 1 'measured measured'
expect_as_deployed gc.freeze=fork '2000 False True False' 1 'measured measured'

# The line cannot change the collections of start-up, and so neither may the arm.
for python in "${pythons[@]}"; do
    rm -f counts
    live current:gc.threshold=20 -- "$python" -c 'import gc
count = sum(each["collections"] for each in gc.get_stats())
print(gc.get_threshold()[0], count < 15, callable(help), file=open("counts", "a"))'
    expect_text counts '20 True True'
done

expect_status 3 objbench live --rounds 1 --out out --arms pymalloc:gc.threshold=9 \
    -- "$PYTHON" -S -c 'import gc; gc.set_threshold(7)'
expect_text stderr 'sets the collector'"'"'s threshold itself, to 7'
refused 'fork or exit' objbench live --out never --arms pymalloc:gc.freeze=soon -- true
live glibc:gc.freeze=exit -- true
expect_text stdout 'this program is not CPython'

# The same settings reach a script in the suite.
echo 'import gc; print(gc.get_threshold()[0], file=open("thresholds", "a"))' >script.py
expect_status 0 objbench run --program script.py --arms pymalloc:gc.threshold=77:gc.freeze=exit \
    --rounds 1 --measure memory --out suite
expect_text thresholds 77
