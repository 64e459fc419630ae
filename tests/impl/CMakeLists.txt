# The core's own behaviour. tests/oracle compares it with the real interpreter.
add_library(core_fixture OBJECT fixture.c)
target_include_directories(core_fixture PRIVATE ../support)
target_link_libraries(core_fixture PUBLIC objcore PkgConfig::CMOCKA)

foreach(topic config designs freelists tuple list set set_hostile dict dict_hostile gc nesting out_of_memory unboxed)
  objbench_add_test(core_${topic} SOURCES test_${topic}.c LIBRARIES core_fixture)
endforeach()
objbench_add_test(core_threads SOURCES test_threads.c LIBRARIES core_fixture LABELS unit threads)
objbench_add_test(core_counting SOURCES test_counting.c fixture.c LIBRARIES objcore_counting)
objbench_add_script_test(core_designs_as_arms designs.sh)

# Linked ahead of the core, this gives it the dict of a processor without SSE2.
add_library(core_portable_dict OBJECT ../../impl/src/dict_lookup.c ../../impl/src/dict_table.c)
target_compile_options(core_portable_dict PRIVATE -U__SSE2__)
target_link_libraries(core_portable_dict PUBLIC objcore)
foreach(topic designs dict_hostile)
  objbench_add_test(core_${topic}_portable SOURCES test_${topic}.c
                    LIBRARIES core_portable_dict core_fixture)
endforeach()
