objbench_add_workload(trace.c CORE_ONLY LIBRARIES objbench_trace_format
  SOURCES replay_batch.c replay_heap.c replay_settings.c replay_threads.c replay_values.c)

file(GLOB recordings CONFIGURE_DEPENDS recordings/*.trace)
objbench_install_data(traces ${recordings})

if(OBJBENCH_ORACLE)
  add_custom_target(remake-traces VERBATIM COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/recordings/remake.sh
                    $<TARGET_FILE:objbench> ${OBJBENCH_ORACLE})
  add_dependencies(remake-traces objbench objbench-recorder)
endif()
