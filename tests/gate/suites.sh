# shellcheck shell=bash
# Writers of one suite for each of three tools, shared by a test and by a trial of error rates.
# write_TOOL FOLDER BENCHMARKS PERCENT: benchmark 1 does PERCENT of its usual work.

write_python_work() {
    mkdir -p "$1/src"
    cat >"$1/src/work.py" <<END
def count_words(number):
    counts = {}
    for i in range((10 + number) * ($3 if number == 1 else 100)):
        word = str(i % 97)
        counts[word] = counts.get(word, 0) + 1
    return counts
NUMBERS = range($2)
END
}

write_pytest() {
    write_python_work "$@"
    cat >"$1/test_work.py" <<'END'
import pytest, work
@pytest.mark.parametrize("number", work.NUMBERS)
def test_words(benchmark, number):
    assert len(benchmark(work.count_words, number)) == 97
END
}

write_pyperf() {
    write_python_work "$@"
    cat >"$1/bench.py" <<'END'
import pyperf, work
runner = pyperf.Runner()
for number in work.NUMBERS:
    runner.bench_func(f"words/{number}", work.count_words, number)
END
}

# The names are no regular expressions, and the wrapper passes on no argument and hides the output.
write_gbench() {
    mkdir -p "$1"
    [[ -f driver.o ]] || "${CXX:-c++}" -O1 -c -x c++ -o driver.o - <<'END'
#include <benchmark/benchmark.h>
#include <stdio.h>
#include <stdlib.h>
static int amount(const char *name) { return atoi(getenv(name)); }
static void words(benchmark::State &state) {
    int steps = state.range(0) == 1 ? amount("PERCENT") : 100;
    for (auto _ : state)
        for (int i = 0; i < 200 * steps; i++)
            benchmark::DoNotOptimize(i * i % (state.iterations() + 97));
    state.counters["steps"] = steps;
}
BENCHMARK(words)->Name("words<a+b>")->DenseRange(0, amount("BENCHMARKS") - 1);
static int banner = puts("Loading the words...");
BENCHMARK_MAIN();
END
    # shellcheck disable=SC2046
    "${CXX:-c++}" -o "$1/benchmark" driver.o $(pkg-config --libs benchmark)
    printf '#!/bin/sh\nBENCHMARKS=%s PERCENT=%s exec ./benchmark --benchmark_filter=words >log\n' \
        "$2" "$3" >"$1/run"
    chmod +x "$1/run"
}
