# Writes <name>.inc in the current build folder, with a line ENTRY(stem) for each source file,
# so that adding a file is all it takes to add a command, a workload group or a report section.
function(objbench_write_registry name)
  set(lines "")
  foreach(file ${ARGN})
    get_filename_component(stem ${file} NAME_WE)
    string(APPEND lines "ENTRY(${stem})\n")
  endforeach()
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${name}.inc CONTENT "${lines}")
endfunction()
