# Code that runs inside a real interpreter. The harness shares the headers that name no Python.
add_library(objbench_attach_headers INTERFACE)
target_include_directories(objbench_attach_headers INTERFACE .)
if(NOT TARGET objbench::python)
  return()
endif()

# The interpreter has no sanitizer runtime, so what it loads cannot use one.
function(objbench_inside_python target)
  target_compile_options(${target} PRIVATE -fno-sanitize=all -fno-strict-aliasing)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
  target_compile_definitions(${target} PRIVATE NDEBUG)
  target_link_libraries(${target} PRIVATE objbench::python objbench_attach_headers)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden PREFIX "")
endfunction()

# objbench_add_python_plugin(NAME SOURCES...) builds libexec/objbench/NAME.so; see attach.h.
function(objbench_add_python_plugin name)
  add_library(${name} MODULE ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/interpreter.c
                                     ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/process_memory.c)
  objbench_inside_python(${name})
  objbench_install_part(${name})
  add_dependencies(${name} objbench-attach)
endfunction()

add_library(objbench-attach MODULE attach.c)
objbench_inside_python(objbench-attach)
target_link_libraries(objbench-attach PRIVATE ${CMAKE_DL_LIBS})
objbench_install_part(objbench-attach)

set(format ${PROJECT_SOURCE_DIR}/workloads/trace)
objbench_add_python_plugin(objbench-recorder recorder.c emitter.c silent_changes.c block_hooks.c
  object_hooks.c value_hooks.c value_encoder.c ${format}/trace_format.c)
target_include_directories(objbench-recorder PRIVATE ${format})
target_link_libraries(objbench-recorder PRIVATE Threads::Threads)
