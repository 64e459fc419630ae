file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB commands CONFIGURE_DEPENDS cmd_*.c)
objbench_write_registry(commands ${commands})

add_executable(objbench ${sources})
get_property(layers GLOBAL PROPERTY OBJBENCH_CLI_LIBRARIES)
target_link_libraries(objbench PRIVATE ${layers})
target_include_directories(objbench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(objbench PRIVATE OBJBENCH_VERSION="${PROJECT_VERSION}")
set_target_properties(objbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                                          INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS objbench DESTINATION bin)
