#!/usr/bin/env bash
# Usage: benchmarks.sh CXX_COMPILER
# pytest-benchmark, pyperf and Google Benchmark give a row for each benchmark.
# shellcheck source=tests/support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"
# shellcheck source=tests/gate/verdicts.sh
source "$SOURCE_DIR/tests/gate/verdicts.sh"
# shellcheck source=tests/gate/suites.sh
source "$SOURCE_DIR/tests/gate/suites.sh"
export CXX=$1
pytest=("$BUILD_DIR/pythons/tools/bin/python3" -m pytest)
pyperf=$BUILD_DIR/pythons/pyperf/bin/python
gate() {
    expect_status "$1" objbench gate old new --out report --rounds 3 --budget 0 --threshold rss=off \
        --threshold time=200 "${@:2}"
}
# expect_rows SLOWER ADDED ALL_AS_JSON
expect_rows() {
    expect_verdict report "$1" time regressed
    expect_verdict report "$2" "" added
    expect_json report/verdicts.json "[.rows[].workload] | unique == $3"
    expect_json report/verdicts.json 'all(.rows[] | select(.metric == "time"); has("control_change"))'
    expect_json report/verdicts.json '[.rows[] | select(.verdict == "regressed").workload] | unique | length == 1'
    expect_no_text stdout "timed plainly"
}
for tool in pytest pyperf gbench; do
    "write_$tool" old 2 100
    "write_$tool" new 3 2000
done

# The pedantic test must get its set-up before each call, and no call more.
tee -a old/test_work.py >>new/test_work.py <<'END'
@pytest.mark.parametrize("path", [__file__])
def test_pedantic(benchmark, path):
    calls = []
    benchmark.pedantic(lambda once: calls.append(once.pop() + sum(range(30000))),
                       setup=lambda: (([1],), {}), rounds=5, warmup_rounds=2)
    assert len(calls) == 7
def test_plain(): pass
END
printf '[pytest]\naddopts = --benchmark-disable --benchmark-skip\n' | tee old/pytest.ini >new/pytest.ini
gate 4 -- env PYTHONPATH=src PYTEST_XDIST_WORKER=gw0 "${pytest[@]}" -k words
expect_text stdout "xdist switches them off"
gate 1 -- env PYTHONPATH=src "${pytest[@]}"
name=test_work.py::test_words
expect_rows "${name}[1]" "${name}[2]" \
    "[\"test_work.py::test_pedantic[./test_work.py]\", \"${name}[0]\", \"${name}[1]\", \"${name}[2]\"]"

export PYTHONPATH=$PWD/new/src
gate 1 -- "$pyperf" bench.py
expect_rows words/1 words/2 '["words/0", "words/1", "words/2"]'
gate 4 -- "$pyperf" bench.py --tracemalloc
expect_text stdout "objbench compare"
gate 4 -- "$PYTHON" -m timeit -r1 -s 'import work' 'work.count_words(1)'
expect_text stdout "fixed amount of work"

# A benchmark that sleeps, in a script whose copies cannot run at once. Its set-up is not timed.
for side in old:0.002 new:0.04; do
    cat >"${side%:*}/sleeper.py" <<END
import fcntl, pyperf, time
lock = open("$PWD/lock", "w")
fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
def sleep(loops):
    time.sleep(0.003)
    return loops * ${side#*:}
pyperf.Runner().bench_time_func("sleep", sleep, inner_loops=2)
END
done
gate 1 -- "$pyperf" sleeper.py
expect_text stdout "timed plainly"
expect_json report/verdicts.json '.rows[0] | (.old | round) == 1e6 and (.new | round) == 2e7'

export BENCHMARK_MIN_TIME=0.005
name='words<a+b>'
gate 1 --threshold 'steps=0:lower' --threshold wall_time=off -- ./run
expect_rows "$name/1" "$name/2" "[\"$name/0\", \"$name/1\", \"$name/2\"]"
expect_verdict report "$name/1" steps regressed
export BENCHMARKS=1 PERCENT=100
cp old/run new/run
cp old/src/work.py new/src
gate 0 --threshold time=10000 -- ./benchmark
expect_verdict report "$name/0" time unchanged
refused "lists no benchmark" objbench gate old new -- ./benchmark --benchmark_filter=nothing
