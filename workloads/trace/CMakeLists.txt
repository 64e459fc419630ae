# The trace format, which needs libc and zstd alone.
file(GLOB format_sources CONFIGURE_DEPENDS trace_*.c)
add_library(objbench_trace_format STATIC ${format_sources})
target_include_directories(objbench_trace_format PUBLIC .)
target_link_libraries(objbench_trace_format PRIVATE PkgConfig::ZSTD Threads::Threads)
set_target_properties(objbench_trace_format PROPERTIES POSITION_INDEPENDENT_CODE ON)

objbench_add_workload(trace.c CORE_ONLY LIBRARIES objbench_trace_format
  SOURCES replay_batch.c replay_heap.c replay_settings.c replay_values.c)

file(GLOB recordings CONFIGURE_DEPENDS recordings/*.trace)
objbench_install_data(traces ${recordings})

if(OBJBENCH_PYTHON_EXECUTABLE)
  add_custom_target(remake-traces VERBATIM COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/recordings/remake.sh
                    $<TARGET_FILE:objbench> ${OBJBENCH_PYTHON_EXECUTABLE})
  add_dependencies(remake-traces objbench objbench-recorder)
endif()
