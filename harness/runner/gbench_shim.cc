#include "gbench_shim.h"

#include <benchmark/benchmark.h>

#include <vector>

namespace {

benchmark::State *running = nullptr;

// Keeps the timings in place of printing them.
class Collector : public benchmark::BenchmarkReporter {
  public:
    Collector(gbench_timing *timings, int wanted) : next(timings), missing(wanted) {}

    bool ReportContext(const Context & /*context*/) override {
        return true;
    }

    void ReportRuns(const std::vector<Run> &runs) override {
        for (const Run &run : runs) {
            if (run.run_type != Run::RT_Iteration || run.iterations == 0 || missing == 0 ||
                !(run.real_accumulated_time > 0))
                continue;
            // The CPU clock counts microseconds, and one pass over a few keys can fall between two.
            const double cpu_s =
                run.cpu_accumulated_time > 0 ? run.cpu_accumulated_time : run.real_accumulated_time;
            const double ns_per_pass = 1e9 / static_cast<double>(run.iterations);
            *next++ = {static_cast<uint64_t>(run.iterations), cpu_s * ns_per_pass,
                       run.real_accumulated_time * ns_per_pass};
            missing--;
        }
    }

    gbench_timing *next;
    int missing;
};

} // namespace

bool gbench_measure(const gbench_request *request, gbench_timing *timings) {
    // The library's own error fields differ between its versions, so failure is kept here. It also
    // aborts on repetitions that fail, so those after a failure just do nothing.
    bool failed = false;
    auto *entry = benchmark::RegisterBenchmark("workload", [&](benchmark::State &state) {
        failed = failed || !request->before(request->argument);
        running = &state;
        while (state.KeepRunningBatch(state.max_iterations))
            failed = failed || !request->batch(request->argument,
                                               static_cast<uint64_t>(state.max_iterations));
        running = nullptr;
        request->after(request->argument, static_cast<uint64_t>(state.max_iterations));
    });
    // The whole process, so that an allocator's background threads are charged to it.
    entry->MeasureProcessCPUTime();
    entry->Repetitions(request->repetitions);
    if (request->passes > 0)
        entry->Iterations(static_cast<benchmark::IterationCount>(request->passes));
    else
        entry->MinTime(request->min_time_s);
    if (request->threaded)
        entry->UseRealTime();

    Collector collector(timings, request->repetitions);
    benchmark::RunSpecifiedBenchmarks(&collector);
    benchmark::ClearRegisteredBenchmarks();
    return !failed && collector.missing == 0;
}

void gbench_pause(void) {
    if (running != nullptr)
        running->PauseTiming();
}

void gbench_resume(void) {
    if (running != nullptr)
        running->ResumeTiming();
}
