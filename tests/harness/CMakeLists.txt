add_library(no_malloc MODULE no_malloc.c)
add_executable(big_launcher big_launcher.c)

objbench_add_script_test(harness_isolation isolation.sh $<TARGET_FILE:no_malloc>)
objbench_add_script_test(harness_memory memory.sh $<TARGET_FILE:big_launcher>)
foreach(name failures install interrupt packages rounds surroundings usage)
  objbench_add_script_test(harness_${name} ${name}.sh)
endforeach()
