include(Backends)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(objbench_backend_support OBJECT ${support_sources})
objbench_allocator_code(objbench_backend_support)

file(GLOB pymalloc_sources CONFIGURE_DEPENDS pymalloc/*.c)
add_library(objbench_pymalloc_objects OBJECT ${pymalloc_sources})
objbench_allocator_code(objbench_pymalloc_objects)

# pymalloc/pymalloc.h without the backend around it.
add_library(objbench_pymalloc STATIC $<TARGET_OBJECTS:objbench_pymalloc_objects>
                                     $<TARGET_OBJECTS:objbench_backend_support>)
objbench_allocator_code(objbench_pymalloc)

objbench_add_backend(pymalloc OBJECTS objbench_pymalloc_objects)
objbench_add_backend(glibc)
objbench_add_backend(jemalloc LIBRARY jemalloc PACKAGE libjemalloc-dev)
objbench_add_backend(mimalloc LIBRARY mimalloc PACKAGE libmimalloc-dev)
objbench_add_backend(tcmalloc LIBRARY tcmalloc_minimal PACKAGE libgoogle-perftools-dev)

# The allocators that preload.c recognises.
foreach(known jemalloc mimalloc tcmalloc)
  add_library(objbench_preloaded_${known} OBJECT ${known}.c)
  objbench_allocator_code(objbench_preloaded_${known})
  target_compile_definitions(objbench_preloaded_${known} PRIVATE oc_backend=oc_preloaded_${known})
  list(APPEND preloaded objbench_preloaded_${known})
endforeach()
objbench_add_backend(preload REPLACES_MALLOC OBJECTS ${preloaded})

install(FILES backend.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/oc)
install(EXPORT objcoreBackends NAMESPACE objcore:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/objcore)
