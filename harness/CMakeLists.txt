include(Layers)

# What runs in the measured processes. It never links GLib, which allocates on its own.
add_subdirectory(runner)
add_subdirectory(python)
add_subdirectory(python/escort)
add_subdirectory(keeper)

# The layers of objbench itself, lowest first. docs/architecture.md says what each one owns.
objbench_add_layer(base LIBRARIES PkgConfig::GLIB PkgConfig::JSONC PkgConfig::ZLIB objbench_workload_support)
objbench_add_layer(stats LIBRARIES PkgConfig::GLIB m)
objbench_add_layer(model USES base stats)
objbench_add_layer(measure USES model LIBRARIES objbench_keys_parser objbench_trace_format
                                                objbench_hash_library objcore
                                                objbench_turn_protocol objbench_keeper_protocol
                                                objbench_attach_headers)
objbench_add_layer(advice USES measure)
objbench_add_layer(render USES model)
objbench_add_layer(commands/frame USES advice render)
objbench_add_layer(commands/list USES frame)
objbench_add_layer(commands/compare USES frame)
objbench_add_layer(commands/gate USES compare LIBRARIES objbench_attach_headers)
objbench_add_layer(commands/record USES frame LIBRARIES Threads::Threads)
objbench_add_layer(commands/analyze USES frame)
objbench_add_layer(commands/keys USES frame LIBRARIES objbench_key_builder)
objbench_add_layer(commands/run USES record keys)
objbench_add_layer(commands/sweep USES run LIBRARIES objcore)
objbench_add_layer(commands/profile USES frame)
objbench_add_layer(commands/live USES run)
objbench_add_layer(commands/report USES run compare)

target_compile_definitions(objbench_measure PUBLIC OBJBENCH_LIBEXEC="${OBJBENCH_LIBEXEC}"
                                                   OBJBENCH_SHARE="${OBJBENCH_SHARE}")
target_compile_definitions(objbench_frame PUBLIC OBJBENCH_VERSION="${PROJECT_VERSION}")
# A comma would end the argument of the expression.
string(REPLACE "," "+" sanitizers "${OBJBENCH_SANITIZE}")
target_compile_definitions(objbench_measure PRIVATE OBJBENCH_IS_SANITIZED=$<BOOL:${sanitizers}>)

file(GLOB commands CONFIGURE_DEPENDS commands/*/cmd_*.c)
objbench_write_registry(commands ${commands})

add_executable(objbench commands/main.c)
get_property(layers GLOBAL PROPERTY OBJBENCH_LAYERS)
list(TRANSFORM layers PREPEND objbench_)
target_link_libraries(objbench PRIVATE ${layers})
target_include_directories(objbench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(objbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                                          INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(objbench objbench-keeper objbench-escort)
install(TARGETS objbench DESTINATION bin)

# It lies as deep in the prefix as objbench does, and so finds the prefix in the same way.
add_executable(objbench-find-module find_module.c)
target_link_libraries(objbench-find-module PRIVATE objbench_measure)
set_target_properties(objbench-find-module PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
install(TARGETS objbench-find-module DESTINATION libexec)

file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/plots/*.gp)
objbench_install_data(plots ${scripts})
file(GLOB page CONFIGURE_DEPENDS render/page/*)
objbench_install_data(page ${page})
objbench_install_data(profile ${CMAKE_CURRENT_SOURCE_DIR}/commands/profile/flame_graph.js)
