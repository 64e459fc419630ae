# Code that runs inside a real interpreter. The harness shares the headers that name no Python.
add_library(objbench_attach_headers INTERFACE)
target_include_directories(objbench_attach_headers INTERFACE include)
include(PythonModules)

# A module for one interpreter. objbench compiles it again for any other; see measure/interpreters.c.
function(objbench_python_module target)
  target_link_libraries(${target} PRIVATE objbench_python_headers)
  set_target_properties(${target} PROPERTIES PREFIX "")
  set_property(GLOBAL APPEND PROPERTY OBJBENCH_PYTHON_MODULES ${target})
  if(OBJBENCH_PYTHON_EXECUTABLE)
    objbench_install_part(${target})
  else()
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

# The interpreter has no sanitizer runtime, so what it loads cannot use one.
function(objbench_inside_python target)
  target_compile_options(${target} PRIVATE -fno-sanitize=all -fno-strict-aliasing)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
  target_compile_definitions(${target} PRIVATE NDEBUG)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/workloads)
  target_link_libraries(${target} PRIVATE objbench_attach_headers)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden PREFIX "")
endfunction()

# objbench_add_python_plugin(NAME SOURCES...) builds libexec/objbench/NAME.so; see attach.h.
function(objbench_add_python_plugin name)
  add_library(${name} MODULE ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/interpreter.c
                                     ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/process_memory.c)
  objbench_inside_python(${name})
  objbench_python_module(${name})
  add_dependencies(${name} objbench-attach)
endfunction()

add_library(objbench-attach MODULE attach.c)
objbench_inside_python(objbench-attach)
target_link_libraries(objbench-attach PRIVATE ${CMAKE_DL_LIBS})
objbench_install_part(objbench-attach)
file(CONFIGURE OUTPUT built_for.h CONTENT [[
#define BUILT_FOR_PYTHON "@OBJBENCH_PYTHON_FULL_VERSION@"
#define OBJBENCH_SHARE "@OBJBENCH_SHARE@"
]])
target_include_directories(objbench-attach PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB recorder_sources CONFIGURE_DEPENDS recorder/*.c)
objbench_add_python_plugin(objbench-recorder ${recorder_sources})
target_link_libraries(objbench-recorder PRIVATE objbench_trace_kinds Threads::Threads ${CMAKE_DL_LIBS})

add_library(objbench-interpose MODULE recorder/interpose/interpose.c)
objbench_inside_python(objbench-interpose)
target_compile_options(objbench-interpose PRIVATE -fno-builtin)
target_link_libraries(objbench-interpose PRIVATE ${CMAKE_DL_LIBS})
objbench_install_part(objbench-interpose)
add_dependencies(objbench-recorder objbench-interpose)

add_library(objbench-witness MODULE witness/witness.c witness/collector.c process_memory.c)
objbench_inside_python(objbench-witness)
target_include_directories(objbench-witness PRIVATE ../base/include)
target_link_libraries(objbench-witness PRIVATE ${CMAKE_DL_LIBS})
objbench_install_part(objbench-witness)

add_library(objbench-survey MODULE witness/survey/survey.c)
objbench_inside_python(objbench-survey)
target_include_directories(objbench-survey PRIVATE ../base/include)
target_link_libraries(objbench-survey PRIVATE ${CMAKE_DL_LIBS})
objbench_install_part(objbench-survey)
add_dependencies(objbench-witness objbench-survey)

objbench_add_python_plugin(objbench-live probe/probe.c)
target_link_libraries(objbench-live PRIVATE ${CMAKE_DL_LIBS})

# A sanitizer's runtime cannot be loaded into a running interpreter.
if(NOT OBJBENCH_SANITIZE)
  file(GLOB runner_sources CONFIGURE_DEPENDS runner/*.c)
  add_library(objbench_runner MODULE ${runner_sources})
  target_link_libraries(objbench_runner PRIVATE objbench_runner_common objbench_workloads_cpython)
  set_target_properties(objbench_runner PROPERTIES C_VISIBILITY_PRESET hidden)
  objbench_measured(objbench_runner)
  objbench_python_module(objbench_runner)

  add_library(objbench_arenas MODULE arenas.c)
  target_link_libraries(objbench_arenas PRIVATE objbench_pymalloc Threads::Threads)
  target_link_options(objbench_arenas PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
  objbench_python_module(objbench_arenas)
endif()

get_property(modules GLOBAL PROPERTY OBJBENCH_PYTHON_MODULES)
objbench_install_module_sources(${modules})
add_dependencies(runners objbench_module_sources objbench-witness objbench-attach)
if(OBJBENCH_PYTHON_EXECUTABLE AND NOT OBJBENCH_SANITIZE)
  add_dependencies(runners objbench_runner objbench_arenas objbench-live)
endif()
objbench_install_data(python ${CMAKE_CURRENT_SOURCE_DIR}/describe.py ${PROJECT_BINARY_DIR}/built_for.ini)
