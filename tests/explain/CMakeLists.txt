set(runner ${PROJECT_SOURCE_DIR}/harness/runner)
objbench_add_test(explain_parts LIBRARIES objbench_backend_support
                  SOURCES test_explain_parts.c ${runner}/explain_histogram.c ${runner}/explain_ledger.c)
target_include_directories(test_explain_parts PRIVATE ${runner})
