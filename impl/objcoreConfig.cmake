# Defines objcore::objcore, and objcore::<name> for each allocator backend that was built.
include(CMakeFindDependencyMacro)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/objcoreTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/objcoreBackends.cmake")
