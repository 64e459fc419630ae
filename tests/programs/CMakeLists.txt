# A sanitizer build has no malloc to preload.
if(NOT OBJBENCH_SANITIZE)
  objbench_add_script_test(programs_bundled bundled.sh)
  objbench_add_script_test(programs_own own.sh)
endif()
