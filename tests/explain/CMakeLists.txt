set(runner ${PROJECT_SOURCE_DIR}/harness/runner)
objbench_add_test(explain_parts LIBRARIES objbench_backend_support objbench_workload_support
                  SOURCES test_explain_parts.c ${runner}/explain_histogram.c ${runner}/explain_ledger.c)
target_include_directories(test_explain_parts PRIVATE ${runner})

# A sanitizer's shadow memory would be most of the RSS.
if(NOT OBJBENCH_SANITIZE)
  objbench_add_script_test(memory_breakdown breakdown.sh)
endif()
