#include "gbench_shim.h"

#include <benchmark/benchmark.h>

#include <vector>

namespace {

benchmark::State *running = nullptr;

// Keeps the timing in place of printing it.
class Collector : public benchmark::BenchmarkReporter {
  public:
    bool ReportContext(const Context & /*context*/) override {
        return true;
    }

    void ReportRuns(const std::vector<Run> &runs) override {
        for (const Run &run : runs) {
            if (run.run_type != Run::RT_Iteration || run.iterations == 0)
                continue;
            const double ns_per_pass = 1e9 / static_cast<double>(run.iterations);
            timing = {run.cpu_accumulated_time * ns_per_pass,
                      run.real_accumulated_time * ns_per_pass};
        }
    }

    gbench_timing timing{};
};

} // namespace

bool gbench_measure(const gbench_request *request, gbench_timing *timing) {
    // The library's own error fields differ between its versions, so failure is kept here.
    bool failed = false;
    auto *entry = benchmark::RegisterBenchmark("workload", [&](benchmark::State &state) {
        running = &state;
        while (state.KeepRunningBatch(state.max_iterations)) {
            if (!request->batch(request->argument, static_cast<uint64_t>(state.max_iterations))) {
                failed = true;
                state.SkipWithError("a pass failed");
                break;
            }
        }
        running = nullptr;
    });
    // The whole process, so that an allocator's background threads are charged to it.
    entry->MeasureProcessCPUTime();
    if (request->once)
        entry->Iterations(1);
    else
        entry->MinTime(request->min_time_s);
    if (request->threaded)
        entry->UseRealTime();

    Collector collector;
    benchmark::RunSpecifiedBenchmarks(&collector);
    benchmark::ClearRegisteredBenchmarks();
    *timing = collector.timing;
    return !failed && timing->cpu_ns_per_pass > 0 && timing->wall_ns_per_pass > 0;
}

void gbench_pause(void) {
    if (running != nullptr)
        running->PauseTiming();
}

void gbench_resume(void) {
    if (running != nullptr)
        running->ResumeTiming();
}
