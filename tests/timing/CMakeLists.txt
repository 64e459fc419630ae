# Not under ThreadSanitizer, which cannot see the locks of a GLib that was built without it.
objbench_add_test(schedule SOURCES test_schedule.c LIBRARIES objbench_measure)
objbench_add_test(output_likeness SOURCES test_output_likeness.c LIBRARIES objbench_measure)
objbench_add_test(timing_estimates SOURCES test_estimates.c LIBRARIES objbench_measure)
objbench_add_test(usable_cores SOURCES test_usable_cores.c
                  LIBRARIES objbench_workload_support PkgConfig::GLIB)

if(NOT OBJBENCH_SANITIZE)
  add_library(clock_watcher MODULE clock_watcher.c)
  target_compile_options(clock_watcher PRIVATE -fno-builtin)
  objbench_add_script_test(timing_turns turns.sh $<TARGET_FILE:clock_watcher>)
endif()
