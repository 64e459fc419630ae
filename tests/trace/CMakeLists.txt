objbench_add_test(trace_format SOURCES test_trace_format.c scratch_trace.c
  LIBRARIES objbench_trace_format PkgConfig::GLIB PkgConfig::ZSTD)
objbench_add_test(trace_summary SOURCES test_trace_summary.c LIBRARIES objbench_advice)
objbench_add_test(trace_replay_threads SOURCES test_replay_threads.c scratch_trace.c
  LIBRARIES objbench_workloads_counting objbench_trace_format PkgConfig::ZSTD)
objbench_add_test(trace_replay SOURCES test_trace_replay.c scratch_trace.c
  LIBRARIES objbench_workloads_counting objbench_trace_format PkgConfig::GLIB PkgConfig::ZSTD)
objbench_add_fuzzer(trace SOURCES fuzz_trace.c scratch_trace.c
  LIBRARIES objbench_workloads_oc objbench_advice PkgConfig::ZSTD)

# The preloaded library has no sanitizer runtime to offer.
add_executable(other_python other_python.c)
set_target_properties(other_python PROPERTIES ENABLE_EXPORTS ON)
target_compile_options(other_python PRIVATE -fno-sanitize=all)
target_link_options(other_python PRIVATE -fno-sanitize=all)

add_executable(list_sites list_sites.c)
target_link_libraries(list_sites PRIVATE objbench_trace_format PkgConfig::GLIB)

objbench_add_script_test(record_sites record_sites.sh $<TARGET_FILE:list_sites>)
objbench_add_script_test(record_native record_native.sh $<TARGET_FILE:list_sites>)
objbench_add_script_test(record_workers record_workers.sh)
objbench_add_script_test(record_releases record_releases.sh $<TARGET_FILE:list_sites>)
objbench_add_script_test(record_programs record_programs.sh)
objbench_add_script_test(record_endings record_endings.sh)
objbench_add_script_test(record_usage record_usage.sh $<TARGET_FILE:other_python>)
objbench_add_script_test(replay_streams replay_streams.sh)
objbench_add_script_test(replay_files replay_files.sh)

# For tests/tools/trace_accuracy.sh.
add_executable(replay_loop_cost replay_loop_cost.c)
target_link_libraries(replay_loop_cost PRIVATE objbench_workloads_oc objbench_trace_format)
objbench_measured(replay_loop_cost)
