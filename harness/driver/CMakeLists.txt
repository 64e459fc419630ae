file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(objbench_driver STATIC ${sources})
target_include_directories(objbench_driver PUBLIC .)
target_compile_definitions(objbench_driver PUBLIC OBJBENCH_LIBEXEC="${OBJBENCH_LIBEXEC}"
                                                  OBJBENCH_SHARE="${OBJBENCH_SHARE}")
target_link_libraries(objbench_driver PUBLIC objbench_results
                                      PRIVATE objbench_keys_parser objbench_trace_format)
set_property(GLOBAL APPEND PROPERTY OBJBENCH_CLI_LIBRARIES objbench_driver)
