add_library(objbench-escort MODULE escort.c)
objbench_inside_python(objbench-escort)
target_link_libraries(objbench-escort PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
objbench_install_part(objbench-escort)

file(GLOB modules CONFIGURE_DEPENDS *.py)
objbench_install_data(escort ${modules})
