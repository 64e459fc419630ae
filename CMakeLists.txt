cmake_minimum_required(VERSION 3.22)
project(objbench VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Allocation and hashing benchmarks for Python-style objects")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(BuildFlags)
include(Layout)
include(Registry)
include(RealPython)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(benchmark REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET GLOBAL glib-2.0>=2.72)
pkg_check_modules(JSONC REQUIRED IMPORTED_TARGET GLOBAL json-c)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET GLOBAL zlib)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)

foreach(part impl allocators workloads harness)
  add_subdirectory(${part})
endforeach()

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

include(Packaging)
