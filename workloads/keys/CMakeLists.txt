add_library(objbench_keys_parser STATIC
  keys_file.c line_parser.c mapped_buffer.c parse_number.c parse_string.c parse_value.c)
target_include_directories(objbench_keys_parser PUBLIC .)
set_target_properties(objbench_keys_parser PROPERTIES POSITION_INDEPENDENT_CODE ON)
