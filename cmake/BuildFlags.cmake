# Compiler flags for every target.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

option(OBJBENCH_LTO "Link measured code with link-time optimisation" ON)
option(OBJBENCH_WERROR "Treat warnings as errors" OFF)
option(OBJBENCH_FUZZ "Build the libFuzzer targets; needs clang" OFF)
set(OBJBENCH_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined or thread")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
# valgrind 3.19 cannot read DWARF 5. Fused multiply-add would round unlike CPython.
add_compile_options(-Wall -Wextra -gdwarf-4 -ffp-contract=off
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
# Link-time optimisation writes debug information of its own.
add_link_options(-gdwarf-4 -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(OBJBENCH_WERROR)
  add_compile_options(-Werror)
endif()
if(OBJBENCH_FUZZ)
  set(OBJBENCH_SANITIZE address,undefined)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(OBJBENCH_SANITIZE)
  add_compile_options(-fsanitize=${OBJBENCH_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${OBJBENCH_SANITIZE})
endif()

if(OBJBENCH_LTO AND NOT OBJBENCH_SANITIZE)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT OBJBENCH_USE_LTO)
endif()

# Intel's cores from Skylake to Comet Lake decode slowly around a jump that touches a 32-byte
# boundary, which makes a tight loop's time depend on where it happens to lie.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(OBJBENCH_JUMP_PADDING -mbranches-within-32B-boundaries)
  if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    string(PREPEND OBJBENCH_JUMP_PADDING -Wa,)
  endif()
endif()

# Alignment keeps link order from moving the results.
function(objbench_aligned target)
  target_compile_options(${target} PRIVATE -falign-functions=64 -falign-loops=32 -fno-plt)
endfunction()

# Marks a target as code that is timed: the core, or the workloads on either binding.
function(objbench_measured target)
  objbench_aligned(${target})
  # gcc 12 passes a pair of doubles through the stack to vectorise it; see oc/unboxed.h.
  target_compile_options(${target} PRIVATE ${OBJBENCH_JUMP_PADDING} -fno-tree-slp-vectorize)
  # Processors predict a switch's compares much better than one indirect jump.
  target_compile_options(${target} PRIVATE -fno-jump-tables)
  target_link_options(${target} PRIVATE ${OBJBENCH_JUMP_PADDING})
  if(OBJBENCH_USE_LTO)
    set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
    # gcc's partitions scatter the core among the workloads, and anew after any edit. That moved
    # unchanged code by up to 15%.
    target_link_options(${target} PRIVATE $<$<C_COMPILER_ID:GNU>:-flto-partition=one>)
  endif()
endfunction()
