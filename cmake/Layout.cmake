# The build folder has the same layout as an install, so objbench finds its parts one way:
# relative to its own executable.
include(GNUInstallDirs)
set(OBJBENCH_LIBEXEC libexec/objbench)
set(OBJBENCH_SHARE share/objbench)

# Places an executable or module that objbench starts or loads.
function(objbench_install_part target)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${OBJBENCH_LIBEXEC}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${OBJBENCH_LIBEXEC}
    INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} DESTINATION ${OBJBENCH_LIBEXEC})
endfunction()

# Places data files in share/objbench/<folder>.
function(objbench_install_data folder)
  foreach(file ${ARGN})
    get_filename_component(name ${file} NAME)
    configure_file(${file} ${PROJECT_BINARY_DIR}/${OBJBENCH_SHARE}/${folder}/${name} COPYONLY)
  endforeach()
  install(FILES ${ARGN} DESTINATION ${OBJBENCH_SHARE}/${folder})
endfunction()
