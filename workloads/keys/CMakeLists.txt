add_library(objbench_keys_parser STATIC
  keys_file.c line_parser.c mapped_buffer.c parse_number.c parse_string.c parse_value.c)
target_include_directories(objbench_keys_parser PUBLIC .)
set_target_properties(objbench_keys_parser PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(objbench_keys_support STATIC hash_tally.c key_shape.c)
target_link_libraries(objbench_keys_support PUBLIC objbench_keys_parser objbench_workload_support)
set_target_properties(objbench_keys_support PROPERTIES POSITION_INDEPENDENT_CODE ON)

objbench_add_workload(keys.c SOURCES key_builder.c keys_sort.c keys_state.c
                      LIBRARIES objbench_keys_support)
objbench_install_data(data data/unicode.keys data/unicode.LICENSE)
