# Keys are built by the very code that the keys workloads time, through the core's binding.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(objbench_keys STATIC ${sources} ${PROJECT_SOURCE_DIR}/workloads/keys/key_builder.c)
target_include_directories(objbench_keys PUBLIC . ${PROJECT_SOURCE_DIR}/workloads/bind/oc)
target_link_libraries(objbench_keys PUBLIC objbench_keys_support objcore objbench_report)
set_property(GLOBAL APPEND PROPERTY OBJBENCH_CLI_LIBRARIES objbench_keys)
