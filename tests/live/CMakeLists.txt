objbench_add_test(live_judgement SOURCES test_judgement.c LIBRARIES objbench_live_internals)
objbench_add_test(live_proof SOURCES test_proof.c LIBRARIES objbench_live_internals)

# A sanitizer build has no malloc to preload.
if(NOT OBJBENCH_SANITIZE)
  add_library(live_own_malloc MODULE ../allocators/fake_malloc.c)
  target_compile_options(live_own_malloc PRIVATE -fno-builtin)
  add_executable(live_subject subject.c)
  add_executable(live_static_subject subject.c)
  target_link_options(live_static_subject PRIVATE -static)
  objbench_add_script_test(live_arms test_arms.sh $<TARGET_FILE:live_own_malloc>)
  objbench_add_script_test(live_programs test_programs.sh)
  objbench_add_script_test(live_failures test_failures.sh $<TARGET_FILE:live_static_subject>
                           $<TARGET_FILE:live_subject>)
  objbench_add_script_test(live_tree test_tree.sh $<TARGET_FILE:live_subject>)
  objbench_add_script_test(live_servers test_servers.sh $<TARGET_FILE:live_subject>)
  objbench_add_script_test(live_trace test_trace.sh)
endif()
