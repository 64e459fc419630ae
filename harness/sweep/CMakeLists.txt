file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(objbench_sweep STATIC ${sources})
target_include_directories(objbench_sweep PUBLIC .)
target_link_libraries(objbench_sweep PUBLIC objbench_driver objbench_report
                                     PRIVATE objcore objbench_trace_format)
set_property(GLOBAL APPEND PROPERTY OBJBENCH_CLI_LIBRARIES objbench_sweep)
