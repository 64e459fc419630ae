# Each folder here holds the tests of one part of the tree.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET GLOBAL cmocka)

# objbench_add_test(NAME SOURCES ... [LIBRARIES ...] [LABELS ...]) builds a cmocka program.
# The label "unit" puts it in the AddressSanitizer run, and "threads" in the ThreadSanitizer run.
add_custom_target(unit-tests)
add_custom_target(threads-tests)
function(objbench_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 TEST "" "" "SOURCES;LIBRARIES;LABELS")
  if(NOT TEST_LABELS)
    set(TEST_LABELS unit)
  endif()
  add_executable(test_${name} ${TEST_SOURCES})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support)
  target_compile_definitions(test_${name} PRIVATE TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(test_${name} PRIVATE ${TEST_LIBRARIES} PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES LABELS "${TEST_LABELS}" TIMEOUT 300)
  foreach(label IN LISTS TEST_LABELS)
    if(TARGET ${label}-tests)
      add_dependencies(${label}-tests test_${name})
    endif()
  endforeach()
endfunction()

# objbench_add_script_test(NAME SCRIPT [ARGS...]) runs a bash script that sources support/lib.sh.
function(objbench_add_script_test name script)
  add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS script TIMEOUT 600 SKIP_RETURN_CODE 77 ENVIRONMENT
    "BUILD_DIR=${PROJECT_BINARY_DIR};SOURCE_DIR=${PROJECT_SOURCE_DIR};PYTHON=${OBJBENCH_ORACLE};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
endfunction()

# objbench_add_fuzzer(NAME SOURCES ... [LIBRARIES ...]) builds fuzz_NAME with -DOBJBENCH_FUZZ=ON.
# Otherwise it is only compiled, so that it cannot rot.
function(objbench_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 FUZZ "" "" "SOURCES;LIBRARIES")
  if(OBJBENCH_FUZZ)
    add_executable(fuzz_${name} ${FUZZ_SOURCES})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${FUZZ_SOURCES})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE ${FUZZ_LIBRARIES})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
