foreach(name agreement collector first_life known_answers optimiser orders traffic)
  objbench_add_script_test(workloads_${name} ${name}.sh)
endforeach()
