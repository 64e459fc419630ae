# objbench_add_backend(NAME [LIBRARY lib [HEADER file.h] PACKAGE debian-package] [OBJECTS target...]
#                      [REPLACES_MALLOC])
#
# Builds NAME.c into objbench_backend_NAME, which defines oc_backend and brings the allocator's
# library with it, and installs it as objcore::NAME and objcore-NAME.pc. The global property
# OBJBENCH_BACKENDS lists the names built; OBJBENCH_MISSING_BACKENDS lists "name=reason" for the
# rest. Runners and the shared tests are made from those lists.

# Flags for the code behind an allocator table. It is reached only through pointers, so link-time
# optimisation would gain nothing and would tie the installed archives to one compiler.
# Its jumps are not padded, since those of the distribution's allocators are not.
function(objbench_allocator_code target)
  objbench_aligned(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/allocators>
                                              $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/impl/include>)
endfunction()

function(objbench_install_backend name link_flags)
  set(target objbench_backend_${name})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} OUTPUT_NAME objcore-${name})
  install(TARGETS ${target} EXPORT objcoreBackends INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  configure_file(${PROJECT_SOURCE_DIR}/allocators/backend.pc.in objcore-${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/objcore-${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

function(objbench_add_backend name)
  cmake_parse_arguments(PARSE_ARGV 1 BACKEND "REPLACES_MALLOC" "LIBRARY;HEADER;PACKAGE" "OBJECTS")
  if(OBJBENCH_SANITIZE AND (BACKEND_LIBRARY OR BACKEND_REPLACES_MALLOC))
    set_property(GLOBAL APPEND PROPERTY OBJBENCH_MISSING_BACKENDS
                 "${name}=a sanitizer owns malloc in this build, so build without OBJBENCH_SANITIZE")
    return()
  endif()
  if(BACKEND_LIBRARY)
    find_library(OBJBENCH_${name}_LIBRARY lib${BACKEND_LIBRARY}.so)
    if(BACKEND_HEADER)
      find_path(OBJBENCH_${name}_INCLUDE ${BACKEND_HEADER})
    endif()
    if(NOT OBJBENCH_${name}_LIBRARY OR (BACKEND_HEADER AND NOT OBJBENCH_${name}_INCLUDE))
      message(STATUS "No ${name}: install ${BACKEND_PACKAGE} to measure it")
      set_property(GLOBAL APPEND PROPERTY OBJBENCH_MISSING_BACKENDS
                   "${name}=it was not found, so install ${BACKEND_PACKAGE} and reconfigure")
      return()
    endif()
  endif()

  set(target objbench_backend_${name})
  add_library(${target} STATIC ${name}.c $<TARGET_OBJECTS:objbench_backend_support>)
  objbench_allocator_code(${target})
  foreach(objects IN LISTS BACKEND_OBJECTS)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
  endforeach()
  set(link_flags "")
  if(BACKEND_LIBRARY)
    # The backend calls malloc, which the library is first to define, so --as-needed keeps it.
    target_include_directories(${target} SYSTEM PRIVATE ${OBJBENCH_${name}_INCLUDE})
    target_link_libraries(${target} PUBLIC ${OBJBENCH_${name}_LIBRARY})
    set(link_flags " \"${OBJBENCH_${name}_LIBRARY}\"")
  endif()
  objbench_install_backend(${name} "${link_flags}")
  set_property(GLOBAL APPEND PROPERTY OBJBENCH_BACKENDS ${name})
endfunction()
