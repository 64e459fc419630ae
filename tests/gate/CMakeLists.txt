objbench_add_test(gate_verdict SOURCES test_verdict.c LIBRARIES objbench_analysis)
objbench_add_test(gate_comparison SOURCES test_comparison.c LIBRARIES objbench_analysis)
objbench_add_test(gate_readers SOURCES test_readers.c LIBRARIES objbench_results)
objbench_add_fuzzer(compare SOURCES fuzz_compare.c LIBRARIES objbench_gate)

objbench_add_script_test(gate_compare compare.sh)
objbench_add_script_test(gate_baseline baseline.sh)
objbench_add_script_test(gate_builds builds.sh)
objbench_add_script_test(gate_libraries libraries.sh ${CMAKE_C_COMPILER})
