# shellcheck shell=bash
word_count_source=$(realpath "$(dirname "${BASH_SOURCE[0]}")/word_count.c")

# word_count_benchmark OUTPUT WORK: builds the same work as a Google Benchmark binary. WORK changes
# the benchmark "words<a+b>/1", whose name is no regular expression, and not "steady".
word_count_benchmark() {
    [[ -f ./driver.o ]] || "${CXX:-c++}" -O1 -c -x c++ -o "./driver.o" - <<'DRIVER'
#include <benchmark/benchmark.h>
#include <stdio.h>
extern "C" unsigned count_words(int times);
static void words(benchmark::State &state) {
    for (auto _ : state)
        benchmark::DoNotOptimize(count_words(1));
    state.counters["words"] = count_words(1);
}
static void steady(benchmark::State &state) {
    for (auto _ : state)
        benchmark::DoNotOptimize(state.iterations());
}
BENCHMARK(words)->Name("words<a+b>")->Arg(1);
BENCHMARK(steady);
static int banner = puts("Loading the words...");
BENCHMARK_MAIN();
DRIVER
    "${CC:-cc}" -O2 -c -DNO_MAIN -DWORK="$2" -o "./work.o" "$word_count_source"
    # shellcheck disable=SC2046
    "${CXX:-c++}" -o "$1" driver.o work.o $(pkg-config --libs benchmark)
}
