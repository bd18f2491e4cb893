if(NOT TARGET crosstune)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Scripts share the cores, so a test must pass on a busy machine unless it is in one of these.
set(needing_idle_cores test_timing test_application_timing)
# These start first, so that none is left to finish on its own. In this order, those that mostly
# wait run beside those that mostly compile.
set(longest test_hip test_served test_cuda test_standing_agents test_offload test_slurm
  test_suite_clang test_local test_suite test_faults test_verification test_dashboard
  test_transform_sections test_clients test_opencl test_transform_overlaps)

set(environment CROSSTUNE=$<TARGET_FILE:crosstune> CROSSTUNE_SANITIZE=${CROSSTUNE_SANITIZE}
  PYTHONDONTWRITEBYTECODE=1)
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  crosstune_test(end_to_end.${name} 1500 Python3::Interpreter run.py ${name})
  set_tests_properties(end_to_end.${name} PROPERTIES
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endforeach()

foreach(name IN LISTS needing_idle_cores)
  set_tests_properties(end_to_end.${name} PROPERTIES RUN_SERIAL ON)
endforeach()

# A script with no stated cost has that of its seconds in earlier runs.
set(cost 10000)
foreach(name IN LISTS longest)
  set_tests_properties(end_to_end.${name} PROPERTIES COST ${cost})
  math(EXPR cost "${cost} - 1")
endforeach()
