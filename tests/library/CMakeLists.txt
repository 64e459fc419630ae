objbench_add_test(library_hashes SOURCES test_hashes.c LIBRARIES objcore)

# A sanitizer build's archives need the sanitizer's flags, which the documented commands lack.
if(NOT OBJBENCH_SANITIZE)
  objbench_add_script_test(library_install install.sh ${CMAKE_COMMAND} ${CMAKE_INSTALL_LIBDIR})
  objbench_add_script_test(library_interface interface.sh ${CMAKE_COMMAND} ${CMAKE_INSTALL_LIBDIR})
endif()
