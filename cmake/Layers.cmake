# objbench_add_layer(FOLDER [USES layer...] [LIBRARIES target...])
#
# Builds every source under harness/FOLDER into objbench_<last part of FOLDER>. A layer may use only
# layers declared before it, and sees only the headers in their include/ folders.
function(objbench_add_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "" "USES;LIBRARIES")
  get_filename_component(name ${folder} NAME)
  get_property(earlier GLOBAL PROPERTY OBJBENCH_LAYERS)
  foreach(used IN LISTS LAYER_USES)
    if(NOT used IN_LIST earlier)
      message(FATAL_ERROR "The layer ${name} uses ${used}, which does not come before it")
    endif()
  endforeach()
  list(TRANSFORM LAYER_USES PREPEND objbench_)

  set(target objbench_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC ${folder}/include
                                       PRIVATE ${folder} ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${target} PUBLIC ${LAYER_USES} ${LAYER_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY OBJBENCH_LAYERS ${name})

  # For the layer's unit tests, which may see its private headers.
  add_library(${target}_internals INTERFACE)
  target_include_directories(${target}_internals INTERFACE ${folder})
  target_link_libraries(${target}_internals INTERFACE ${target})
endfunction()
