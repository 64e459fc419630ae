file(GLOB sections CONFIGURE_DEPENDS section_*.c)
objbench_write_registry(report_sections ${sections})

file(GLOB sources CONFIGURE_DEPENDS *.c document/*.c plot/*.c run/*.c export/*.c)
add_library(objbench_report STATIC ${sources})
target_include_directories(objbench_report PUBLIC . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(objbench_report PUBLIC objbench_analysis)
set_property(GLOBAL APPEND PROPERTY OBJBENCH_CLI_LIBRARIES objbench_report)

file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/plots/*.gp)
objbench_install_data(plots ${scripts})
file(GLOB page CONFIGURE_DEPENDS page/*)
objbench_install_data(page ${page})
