# The same sources three times: objcore is timed, objcore_counting counts so that timed code never
# has to, and objcore_installed is plain position-independent code that any toolchain can link.
include(CMakePackageConfigHelpers)
file(GLOB sources CONFIGURE_DEPENDS src/*.c)

# Only its header is used. XXH3's values are fixed from 0.8 on.
pkg_check_modules(XXHASH QUIET libxxhash>=0.8)
if(NOT XXHASH_FOUND)
  message(STATUS "No xxh3: install libxxhash-dev to measure it")
endif()

foreach(library objcore objcore_counting objcore_installed)
  add_library(${library} STATIC ${sources})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_compile_features(${library} PUBLIC c_std_11)
  target_link_libraries(${library} PUBLIC m Threads::Threads)
  if(XXHASH_FOUND)
    target_compile_definitions(${library} PRIVATE OC_HAVE_XXH3)
    target_include_directories(${library} SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
  endif()
  if(OBJBENCH_SANITIZE MATCHES address)
    target_compile_definitions(${library} PUBLIC OC_POISON_FREELISTS)
    set(public_definitions " -DOC_POISON_FREELISTS")
  endif()
endforeach()
objbench_measured(objcore)
# gcc enters the loop that releases a tuple's items in the middle, and so does not align it. Lying
# across two cache lines, it makes long tuples slower. clang ignores the option.
set_source_files_properties(src/dealloc.c PROPERTIES
  COMPILE_OPTIONS "-falign-jumps=64;-Wno-ignored-optimization-argument")
target_compile_definitions(objcore_counting PUBLIC OC_COUNTING)

set_target_properties(objcore_installed PROPERTIES
  EXPORT_NAME objcore OUTPUT_NAME objcore POSITION_INDEPENDENT_CODE ON
  ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/installed)
target_compile_options(objcore_installed PRIVATE -fno-semantic-interposition)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/objcore)
install(TARGETS objcore_installed EXPORT objcoreTargets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/oc DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT objcoreTargets NAMESPACE objcore:: DESTINATION ${package_dir})
write_basic_package_version_file(objcoreConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES objcoreConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/objcoreConfigVersion.cmake
        DESTINATION ${package_dir})

# Paths relative to the .pc file keep the install relocatable.
file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(objcore.pc.in objcore.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/objcore.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
