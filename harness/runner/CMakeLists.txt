# The measured processes: one executable per backend, one that counts, and a module for CPython.
add_library(objbench_turn_protocol INTERFACE)
target_include_directories(objbench_turn_protocol INTERFACE include)

add_library(objbench_runner_common STATIC
  describe.c gbench_shim.cc json_text.c kernel_usage.c memory_usage.c options.c own_code.c pass_count.c
  pass_fixed.c pass_memory.c pass_time.c runner.c sample.c)
target_include_directories(objbench_runner_common PUBLIC
  . ${PROJECT_SOURCE_DIR}/workloads ${PROJECT_SOURCE_DIR}/allocators
  ${PROJECT_SOURCE_DIR}/impl/include)
target_link_libraries(objbench_runner_common PUBLIC objbench_trace_format benchmark::benchmark
                                                    objbench_turn_protocol objbench_hash_library
                                                    ${CMAKE_DL_LIBS} m)
set_target_properties(objbench_runner_common PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)

file(GLOB explain_sources CONFIGURE_DEPENDS explain*.c)
add_library(objbench_runner_core OBJECT main_core.c host_core.c ${explain_sources})
target_link_libraries(objbench_runner_core PUBLIC objbench_runner_common objbench_workloads_oc)

get_property(backends GLOBAL PROPERTY OBJBENCH_BACKENDS)
foreach(backend IN LISTS backends)
  add_executable(objbench-run-${backend})
  target_link_libraries(objbench-run-${backend} PRIVATE objbench_backend_${backend}
                                                        objbench_runner_core)
  objbench_measured(objbench-run-${backend})
  objbench_install_part(objbench-run-${backend})
endforeach()

add_executable(objbench-count main_count.c host_core.c counters_core.c)
target_link_libraries(objbench-count PRIVATE objbench_backend_glibc objbench_runner_common
                                             objbench_workloads_counting)
objbench_install_part(objbench-count)

add_executable(objbench-check-hash check_hash.c)
target_link_libraries(objbench-check-hash PRIVATE objbench_hash_library)
objbench_install_part(objbench-check-hash)

# A sanitizer's runtime cannot be loaded into a running interpreter.
set(python "")
if(OBJBENCH_PYTHON_EXECUTABLE AND NOT OBJBENCH_SANITIZE)
  set(python "${OBJBENCH_PYTHON_EXECUTABLE}")
endif()

# build.ini tells objbench what was built. The commit is filled in at every build.
get_property(missing GLOBAL PROPERTY OBJBENCH_MISSING_BACKENDS)
list(JOIN missing "\n" missing)
set(build_type ${CMAKE_BUILD_TYPE})
if(OBJBENCH_USE_LTO)
  string(APPEND build_type ", LTO")
endif()
if(OBJBENCH_SANITIZE)
  string(APPEND build_type ", -fsanitize=${OBJBENCH_SANITIZE}")
endif()
foreach(stamp commit commit_date commit_depth)
  string(CONCAT ${stamp} "@" ${stamp} "@")
endforeach()
configure_file(build.ini.in build.ini.in @ONLY)
set(manifest ${PROJECT_BINARY_DIR}/${OBJBENCH_LIBEXEC}/build.ini)
add_custom_target(objbench_manifest ALL VERBATIM COMMAND ${CMAKE_COMMAND}
  -DSOURCE=${PROJECT_SOURCE_DIR} -DTEMPLATE=${CMAKE_CURRENT_BINARY_DIR}/build.ini.in
  -DOUTPUT=${manifest} -P ${PROJECT_SOURCE_DIR}/cmake/StampCommit.cmake)
install(FILES ${manifest} DESTINATION ${OBJBENCH_LIBEXEC})

# Everything that `objbench run` starts.
add_custom_target(runners)
list(TRANSFORM backends PREPEND objbench-run-)
add_dependencies(runners objbench_manifest objbench-count objbench-check-hash ${backends})

# A sanitizer must be the first library of its process, so such builds time by the plain method.
if(NOT OBJBENCH_SANITIZE)
  add_library(objbench-turn-clock MODULE turn_clock.c)
  target_link_libraries(objbench-turn-clock PRIVATE objbench_turn_protocol ${CMAKE_DL_LIBS})
  set_target_properties(objbench-turn-clock PROPERTIES PREFIX "")
  objbench_install_part(objbench-turn-clock)
  add_dependencies(runners objbench-turn-clock)
endif()
