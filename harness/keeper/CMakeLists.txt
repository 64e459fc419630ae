add_library(objbench_keeper_protocol INTERFACE)
target_include_directories(objbench_keeper_protocol INTERFACE include)

# Libraries are preloaded into it, which a sanitizer's runtime would refuse.
add_executable(objbench-keeper keeper.c)
target_link_libraries(objbench-keeper PRIVATE objbench_keeper_protocol)
target_compile_options(objbench-keeper PRIVATE -fno-sanitize=all)
target_link_options(objbench-keeper PRIVATE -fno-sanitize=all)
objbench_install_part(objbench-keeper)
