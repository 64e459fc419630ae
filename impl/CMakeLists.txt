# objcore, and the same sources again with counters, so that timed code never counts.
file(GLOB sources CONFIGURE_DEPENDS src/*.c)

foreach(library objcore objcore_counting)
  add_library(${library} STATIC ${sources})
  target_include_directories(${library} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include)
  target_link_libraries(${library} PUBLIC m Threads::Threads)
  if(OBJBENCH_SANITIZE MATCHES address)
    target_compile_definitions(${library} PUBLIC OC_POISON_FREELISTS)
  endif()
endforeach()
target_compile_definitions(objcore_counting PUBLIC OC_COUNTING)
objbench_measured(objcore)
