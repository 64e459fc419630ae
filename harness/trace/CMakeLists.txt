# Recording a program, and summarising a trace.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(objbench_trace STATIC ${sources})
target_include_directories(objbench_trace PUBLIC .)
target_link_libraries(objbench_trace
  PUBLIC objbench_trace_format objbench_results objbench_attach_headers Threads::Threads)
set_property(GLOBAL APPEND PROPERTY OBJBENCH_CLI_LIBRARIES objbench_trace)
