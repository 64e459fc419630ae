# The floor is built only when asked for: cmake --build build --target objbench-floor
find_package(Boost 1.81 CONFIG QUIET)
if(Boost_FOUND)
  add_executable(objbench-floor EXCLUDE_FROM_ALL floor.cc)
  target_include_directories(objbench-floor PRIVATE ${PROJECT_SOURCE_DIR}/impl/src)
  target_link_libraries(objbench-floor PRIVATE Boost::headers objcore objbench_stats)
  objbench_measured(objbench-floor)
endif()
