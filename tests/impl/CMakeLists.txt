# The core's own behaviour. tests/oracle compares it with the real interpreter.
add_library(core_fixture OBJECT fixture.c)
target_include_directories(core_fixture PRIVATE ../support)
target_link_libraries(core_fixture PUBLIC objcore PkgConfig::CMOCKA)

foreach(topic config freelists tuple list set set_hostile dict gc nesting out_of_memory unboxed)
  objbench_add_test(core_${topic} SOURCES test_${topic}.c LIBRARIES core_fixture)
endforeach()
objbench_add_test(core_threads SOURCES test_threads.c LIBRARIES core_fixture LABELS unit threads)
objbench_add_test(core_counting SOURCES test_counting.c fixture.c LIBRARIES objcore_counting)
