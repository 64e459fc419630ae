# objcore against real CPython; docs/fidelity.md explains how.
set(machine_sources instruction.c ledger.c machine.c observe.c visible.c)

add_library(oracle_objcore STATIC ${machine_sources} model_objcore.c replay.c)
target_link_libraries(oracle_objcore PUBLIC objcore PkgConfig::GLIB)
add_executable(oracle_replay replay_main.c)
target_link_libraries(oracle_replay PRIVATE oracle_objcore)

add_executable(oracle_replay_portable replay_main.c)
target_link_libraries(oracle_replay_portable PRIVATE core_portable_dict oracle_objcore)

# An interpreter built without a sanitizer cannot load a module built with one.
if(NOT OBJBENCH_SANITIZE)
  if(TARGET objbench::python)
    add_library(oracle_machine MODULE ${machine_sources} model_cpython.c)
    set_target_properties(oracle_machine PROPERTIES PREFIX "")
    target_link_libraries(oracle_machine PRIVATE objbench::python PkgConfig::GLIB)
  endif()
  objbench_add_script_test(oracle_differential differential.sh)
  objbench_add_script_test(oracle_designs designs.sh)
  objbench_add_script_test(oracle_mutants mutants.sh ${CMAKE_C_COMPILER}
                           $<TARGET_FILE:oracle_objcore> $<TARGET_FILE:objcore_installed>)
endif()

objbench_add_test(oracle_vectors SOURCES test_vectors.c LIBRARIES oracle_objcore)
objbench_add_test(oracle_scalars SOURCES test_scalars.c LIBRARIES objcore PkgConfig::GLIB)
objbench_add_fuzzer(int_text SOURCES fuzz_int_text.c LIBRARIES objcore)
