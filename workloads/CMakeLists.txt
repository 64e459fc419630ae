include(Workloads)

add_library(objbench_workload_support STATIC support/failure.c support/random.c support/scratch.c)
target_include_directories(objbench_workload_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(objbench_workload_support PUBLIC Threads::Threads m)
set_target_properties(objbench_workload_support PROPERTIES POSITION_INDEPENDENT_CODE ON)

if(TARGET objcore AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/bind/oc/objects.h)
objbench_add_binding(oc oc objcore)
objbench_add_binding(counting oc objcore_counting)
endif()
if(OBJBENCH_PYTHON_EXECUTABLE)
  objbench_add_binding(cpython cpython objbench::python)
  set_target_properties(objbench_workloads_cpython PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  # A jump through the PLT on every call would be a cost of our module, not of CPython.
  target_compile_options(objbench_workloads_cpython PRIVATE -fno-plt)
endif()

foreach(group keys trace)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${group}/CMakeLists.txt)
    add_subdirectory(${group})
  endif()
endforeach()
objbench_add_workload(check.c)
objbench_write_workload_registries()
