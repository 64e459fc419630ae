# Finds the CPython 3.14 to build against. On success OBJBENCH_PYTHON_EXECUTABLE names it and the
# target objbench::python carries its headers; otherwise OBJBENCH_PYTHON_MISSING says why not.
set(OBJBENCH_PYTHON "" CACHE STRING "A CPython 3.14 executable, or 'none' to build without one")
option(OBJBENCH_REQUIRE_PYTHON "Fail when there is no CPython 3.14" OFF)

set(wanted "${OBJBENCH_PYTHON}")
if(NOT wanted)
  set(wanted "$ENV{OBJBENCH_PYTHON}")
endif()
set(OBJBENCH_PYTHON_EXECUTABLE "")
set(OBJBENCH_PYTHON_MISSING "no CPython 3.14 with headers was found when objbench was built")

if(NOT wanted STREQUAL "none")
  if(wanted)
    set(candidates "${wanted}")
  else()
    set(candidates python3.14 python3 "${PROJECT_BINARY_DIR}/python/bin/python3.14")
  endif()
  foreach(candidate IN LISTS candidates)
    execute_process(COMMAND "${candidate}" -I ${CMAKE_CURRENT_LIST_DIR}/describe_python.py
                    OUTPUT_VARIABLE found RESULT_VARIABLE failed ERROR_QUIET
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(NOT failed)
      list(GET found 0 OBJBENCH_PYTHON_EXECUTABLE)
      list(GET found 1 OBJBENCH_PYTHON_INCLUDE)
      list(GET found 2 OBJBENCH_PYTHON_VERSION)
      break()
    endif()
  endforeach()
  if(wanted AND NOT OBJBENCH_PYTHON_EXECUTABLE)
    message(FATAL_ERROR "OBJBENCH_PYTHON=${wanted} is not a CPython 3.14 with the GIL and headers")
  endif()
endif()

if(OBJBENCH_PYTHON_EXECUTABLE)
  message(STATUS "CPython ${OBJBENCH_PYTHON_VERSION}: ${OBJBENCH_PYTHON_EXECUTABLE}")
  add_library(objbench::python INTERFACE IMPORTED GLOBAL)
  target_include_directories(objbench::python INTERFACE "${OBJBENCH_PYTHON_INCLUDE}"
                                                        "${OBJBENCH_PYTHON_INCLUDE}/internal")
elseif(OBJBENCH_REQUIRE_PYTHON)
  message(FATAL_ERROR "No CPython 3.14 found: put one on PATH or set OBJBENCH_PYTHON")
else()
  message(STATUS "No CPython 3.14: building without the cpython arms and the recorder")
endif()
