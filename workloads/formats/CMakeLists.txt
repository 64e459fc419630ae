# The formats of users' inputs. Runners link them, so they need libc and zstd alone.
file(GLOB keys_sources CONFIGURE_DEPENDS keys/*.c)
add_library(objbench_keys_parser STATIC ${keys_sources})
target_include_directories(objbench_keys_parser PUBLIC keys)
target_link_libraries(objbench_keys_parser PUBLIC objbench_workload_support PRIVATE m)

add_library(objbench_hash_library STATIC hashes/hash_library.c)
target_include_directories(objbench_hash_library PUBLIC hashes ${PROJECT_SOURCE_DIR}/impl/include)
target_link_libraries(objbench_hash_library PRIVATE objbench_workload_support ${CMAKE_DL_LIBS})

file(GLOB trace_sources CONFIGURE_DEPENDS trace/*.c)
add_library(objbench_trace_format STATIC ${trace_sources})
target_include_directories(objbench_trace_format PUBLIC trace)
target_link_libraries(objbench_trace_format PUBLIC objbench_workload_support
                                            PRIVATE PkgConfig::ZSTD Threads::Threads)

set_target_properties(objbench_keys_parser objbench_hash_library objbench_trace_format PROPERTIES
                      POSITION_INDEPENDENT_CODE ON)

# The part of the trace format that the recorder takes into an interpreter, which has no sanitizer.
add_library(objbench_trace_kinds STATIC trace/trace_format.c)
target_include_directories(objbench_trace_kinds PUBLIC trace)
target_compile_options(objbench_trace_kinds PRIVATE -fno-sanitize=all)
set_target_properties(objbench_trace_kinds PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                      C_VISIBILITY_PRESET hidden)
