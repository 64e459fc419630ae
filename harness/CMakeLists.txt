# Each folder is a layer with a target of its own. The command line comes last, and links every
# target named in the global property OBJBENCH_CLI_LIBRARIES.
file(GLOB layers CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER layers EXCLUDE REGEX "/(cli|recorder)/CMakeLists.txt$")
# First, as it defines how other layers build their plug-ins.
add_subdirectory(recorder)
foreach(layer IN LISTS layers)
  get_filename_component(folder ${layer} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
add_subdirectory(cli)
