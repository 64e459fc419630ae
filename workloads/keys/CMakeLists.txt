add_library(objbench_keys_support STATIC hash_tally.c)
target_include_directories(objbench_keys_support PUBLIC .)
target_link_libraries(objbench_keys_support PUBLIC objbench_keys_parser objbench_workload_support)
set_target_properties(objbench_keys_support PROPERTIES POSITION_INDEPENDENT_CODE ON)

# `objbench keys` builds keys with the very code that the workloads time.
add_library(objbench_key_builder STATIC key_builder.c)
target_include_directories(objbench_key_builder PUBLIC ../bind/oc)
target_link_libraries(objbench_key_builder PUBLIC objbench_keys_support objcore)

objbench_add_workload(keys.c SOURCES key_builder.c LIBRARIES objbench_keys_support)
objbench_install_data(data data/unicode.keys data/unicode.LICENSE)
