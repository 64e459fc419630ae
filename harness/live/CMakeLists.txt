# Running a real program under each arm. probe/ is the part that runs inside the interpreter.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(objbench_live STATIC ${sources})
target_include_directories(objbench_live PUBLIC .)
target_link_libraries(objbench_live PUBLIC objbench_attach_headers objbench_driver objbench_report
                                    PRIVATE objbench_trace)
set_property(GLOBAL APPEND PROPERTY OBJBENCH_CLI_LIBRARIES objbench_live)

if(TARGET objbench::python)
  objbench_add_python_plugin(objbench-live probe/probe.c probe/probe_count.c probe/probe_proof.c)
  target_include_directories(objbench-live PRIVATE .)
  target_link_libraries(objbench-live PRIVATE ${CMAKE_DL_LIBS})
endif()
