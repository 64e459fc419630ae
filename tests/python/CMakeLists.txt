# An interpreter cannot load modules that were built with a sanitizer.
if(NOT OBJBENCH_SANITIZE)
  foreach(name releases layouts modules)
    objbench_add_script_test(python_${name} ${name}.sh ${CMAKE_C_COMPILER})
  endforeach()
endif()
