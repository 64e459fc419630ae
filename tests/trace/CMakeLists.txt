objbench_add_test(trace_format SOURCES test_trace_format.c scratch_trace.c
  LIBRARIES objbench_trace_format PkgConfig::GLIB PkgConfig::ZSTD)
objbench_add_test(trace_summary SOURCES test_trace_summary.c LIBRARIES objbench_trace)
objbench_add_test(trace_replay SOURCES test_trace_replay.c scratch_trace.c
  LIBRARIES objbench_workloads_counting objbench_trace_format PkgConfig::GLIB PkgConfig::ZSTD)
objbench_add_fuzzer(trace SOURCES fuzz_trace.c scratch_trace.c
  LIBRARIES objbench_workloads_oc objbench_trace PkgConfig::ZSTD)
