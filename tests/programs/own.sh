#!/usr/bin/env bash
# --program: a user's script in `run` and `sweep`.
# shellcheck source=../harness/helpers.sh
source "$SOURCE_DIR/tests/harness/helpers.sh"
need_python
two=(--arms 'pymalloc,glibc' --rounds 2)
sampled='all(.rows[]; .error == null and (.metrics.ns_per_op | length) == 2)'

# Each arm is what it is in `live`. Memory is the whole program's, and arguments arrive whole.
cat >'my job.py' <<'END'
import os, sys
block = b"x" * (int(sys.argv[1]) << 20)
with open("seen", "a") as seen:
    print(os.environ.get("PYTHONMALLOC"), os.environ["PYTHONHASHSEED"], sys.argv[2:], file=seen)
print(sys.argv[1:])
END
expect_status 0 objbench run "${two[@]}" --hash-seed 5 --out sizes \
    --program "'my job.py' 1 'a b' --token=hunter2x" --program "'my job.py' 41"
expect_json sizes/results.json "$sampled"' and [.workloads[].name] == ["program/my job", "program/my job-2"]
    and ((.rows[2].metrics.peak_rss_bytes[0] - .rows[0].metrics.peak_rss_bytes[0]) / 1048576
         | . > 38 and . < 42)'
expect_text seen "None 5 ['a b', '--token=hunter2x']"
expect_text seen "malloc 5 []"
! grep -r hunter2x sizes stdout stderr || fail "a credential was kept"

echo 'print(1)' >short.py
expect_status 0 objbench run --program short.py --rounds 1 --measure time --out all
expect_json all/results.json '([.rows[] | select(.same_as) | "\(.arm)=\(.same_as)"] | sort)
    == ["cpython-malloc=glibc", "cpython-nofreelist=pymalloc-nofreelist", "cpython=pymalloc"]'
expect_status 0 objbench run --program short.py --workloads create/float "${two[@]}" --shard 2/2 --out part
expect_json part/results.json "$sampled"' and [.workloads[].name] == ["program/short"]'

echo 'import os; print("done by process", os.getpid())' >varies.py
expect_status 0 objbench run --program varies.py "${two[@]}" --out varied
expect_json varied/results.json "$sampled"' and .rows[0].checksum == null and any(.notes[]; test("varies"))'

# A wrong result or a surrender under one arm fails that row alone, and so does a wrong allocator.
echo 'import os; print("sum", 41 if "PYTHONMALLOC" in os.environ else 42, "of all items")' >wrong.py
echo 'import os; print("error: no" if "PYTHONMALLOC" in os.environ else f"done by {os.getpid()}")' >quits.py
echo 'import os, sys; os.execv(sys.executable, ["python", "-Ic", "sum(range(10**7))"])' >escapes.py
expect_status 3 objbench run --program wrong.py --program quits.py --program escapes.py "${two[@]}" --out bad
expect_json bad/results.json '[.rows[] | select(.error).arm] == ["glibc", "glibc", "glibc"]'
expect_text stderr "printed something else than on pymalloc"
expect_text stderr "objects come from pymalloc"

# It gives up quietly when a copy holds the lock.
cat >locks.py <<'END'
import fcntl
lock = open("lock", "w")
try:
    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
except OSError:
    raise SystemExit
print(sum(range(2_000_000)))
END
expect_status 0 objbench run --program locks.py "${two[@]}" --out locked
expect_json locked/results.json "$sampled"' and any(.notes[]; test("one after another"))'

echo 'import no_such_package' >fails.py
expect_status 3 objbench run --program fails.py --out failed
expect_equal "$(grep -c "No module named 'no_such_package'" stderr)" 1
expect_text stderr OBJBENCH_PYTHON
echo 'while True: pass' >hangs.py
expect_status 3 objbench run --program hangs.py "${two[@]}" --timeout 0.2 --out hung
expect_text stderr "stopped after 0.2 s"

refused "cannot read absent.py" objbench run --program absent.py --out never
refused "not a regular file" objbench run --program . --out never
refused "takes a Python script" objbench run --program "$PYTHON short.py" --out never
refused "takes a Python script" objbench run --program "-m json" --out never
refused "without a shell" objbench run --program 'short.py > x' --out never
refused "not a command" objbench run --program '' --out never
refused "needs CPython" env OBJBENCH_PYTHON=none objbench run --program short.py --out never
refused "none of these arms" objbench run --program short.py --arms pymalloc:hash_cache=off --out never

# The collector's settings reach a script, the core and an interpreter alike.
echo 'import gc; print(gc.get_threshold()[0], file=open("thresholds", "a"))' >collects.py
expect_status 0 objbench sweep gc.threshold=0,700 --program collects.py --rounds 2 --out swept
expect_text stdout 'can let garbage pile up'
expect_json swept/results.json "$sampled"' and (.rows | length) == 3'
expect_equal "$(sort -nu thresholds | xargs)" "0 700 2000"
expect_status 0 objbench sweep gc.threshold=0,700 --arms pymalloc,cpython --workloads gc/build/containers \
    --quick --rounds 1 --out core
expect_json core/results.json '[.rows[].metrics.gc_collections[0]]
    | .[1] == 0 and .[2] > .[0] and .[4] == 0 and .[5] > .[3]'
refused "no switch for it" objbench sweep freelist.int --program short.py --out never

# The kernel drops these children's CPU time, and their witnesses give it.
cat >disowns.py <<'PY'
import os, signal, time
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
for _ in range(40):
    if os.fork() == 0:
        while time.process_time() < 0.003:
            pass
        os._exit(0)
    try:
        os.wait()
    except ChildProcessError:
        pass
PY
expect_status 0 objbench run --program disowns.py --arms pymalloc --rounds 1 --measure time --out disowned
expect_json disowned/results.json '.rows[0].metrics.ns_per_op[0] > 40 * 3e6'
expect_text stdout 'CPU time is a lower bound'
