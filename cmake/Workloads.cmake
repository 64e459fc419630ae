# Workload sources are written once and compiled once per binding, into these libraries:
#   objbench_workloads_oc        against objcore, for timing
#   objbench_workloads_counting  against objcore_counting, for counting
#   objbench_workloads_cpython   against CPython's C API
set(OBJBENCH_WORKLOADS_DIR ${PROJECT_SOURCE_DIR}/workloads)

# Makes objbench_workloads_<variant>, whose objects.h comes from bind/<binding>.
function(objbench_add_binding variant binding objects_library)
  set(target objbench_workloads_${variant})
  add_library(${target} STATIC ${OBJBENCH_WORKLOADS_DIR}/registry.c)
  target_include_directories(${target}
    PUBLIC ${OBJBENCH_WORKLOADS_DIR}/bind/${binding}
    PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(${target} PRIVATE WL_REGISTRY="groups_${binding}.inc")
  target_link_libraries(${target} PUBLIC objbench_workload_support ${objects_library})
  objbench_measured(${target})
  set_property(GLOBAL APPEND PROPERTY OBJBENCH_BINDINGS ${variant})
endfunction()

# objbench_add_workload(FILE [CORE_ONLY] [SOURCES ...] [LIBRARIES ...])
# FILE, say sort.c, defines `const wl_workload wl_group_sort[]`, ended by an entry with no name.
# SOURCES are further files that include objects.h. LIBRARIES must be position-independent.
# CORE_ONLY leaves the group out of the cpython arms.
function(objbench_add_workload file)
  cmake_parse_arguments(PARSE_ARGV 1 GROUP "CORE_ONLY" "" "SOURCES;LIBRARIES")
  get_property(variants GLOBAL PROPERTY OBJBENCH_BINDINGS)
  set_property(GLOBAL APPEND PROPERTY OBJBENCH_GROUPS_oc ${file})
  if(GROUP_CORE_ONLY)
    list(REMOVE_ITEM variants cpython)
  else()
    set_property(GLOBAL APPEND PROPERTY OBJBENCH_GROUPS_cpython ${file})
  endif()
  foreach(variant IN LISTS variants)
    target_sources(objbench_workloads_${variant} PRIVATE ${file} ${GROUP_SOURCES})
    target_link_libraries(objbench_workloads_${variant} PRIVATE ${GROUP_LIBRARIES})
  endforeach()
endfunction()

# Call once, after the last group. Groups are listed in the order in which they were added.
function(objbench_write_workload_registries)
  foreach(binding oc cpython)
    get_property(files GLOBAL PROPERTY OBJBENCH_GROUPS_${binding})
    objbench_write_registry(groups_${binding} ${files})
  endforeach()
endfunction()
