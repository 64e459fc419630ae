include(Workloads)
add_subdirectory(formats)

add_library(objbench_workload_support STATIC support/failure.c support/random.c support/scratch.c
                                             support/usable_cores.c)
target_include_directories(objbench_workload_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(objbench_workload_support PUBLIC Threads::Threads m)
set_target_properties(objbench_workload_support PROPERTIES POSITION_INDEPENDENT_CODE ON)

objbench_add_binding(oc oc objcore)
objbench_add_binding(counting oc objcore_counting)
objbench_add_binding(cpython cpython objbench_python_headers)
set_target_properties(objbench_workloads_cpython PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden EXCLUDE_FROM_ALL ON)
# A jump through the PLT on every call would be a cost of our module, not of CPython.
target_compile_options(objbench_workloads_cpython PRIVATE -fno-plt)

objbench_add_workload(create.c SOURCES fixture.c)
objbench_add_workload(hash.c)
objbench_add_workload(hash_text.c)
objbench_add_workload(compare.c)
objbench_add_workload(set.c SOURCES tables.c)
objbench_add_workload(dict.c)
objbench_add_workload(heap.c)
objbench_add_workload(block.c)
objbench_add_workload(pairs.c)
objbench_add_workload(pairs_unboxed.c CORE_ONLY)
objbench_add_workload(threads.c)
objbench_add_workload(thread_traffic.c CORE_ONLY)
add_subdirectory(keys)
add_subdirectory(trace)
add_subdirectory(program)
objbench_add_workload(check.c)
objbench_write_workload_registries()
