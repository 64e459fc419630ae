file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(objbench_profile STATIC ${sources})
target_include_directories(objbench_profile PUBLIC .)
target_link_libraries(objbench_profile PUBLIC objbench_driver objbench_report)
set_property(GLOBAL APPEND PROPERTY OBJBENCH_CLI_LIBRARIES objbench_profile)

objbench_install_data(profile ${CMAKE_CURRENT_SOURCE_DIR}/flame_graph.js)
