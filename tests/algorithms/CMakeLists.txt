# One source, built for each back end. end_to_end/test_algorithms.py runs those that need another
# compiler, and says which of them this machine lacks.
add_executable(algorithms_host_tests algorithms_test.cpp)
target_link_libraries(algorithms_host_tests
  PRIVATE crosstune_test_main crosstune_portable OpenMP::OpenMP_CXX)
crosstune_test(algorithms.host 900 algorithms_host_tests)
set_tests_properties(algorithms.host PROPERTIES
  ENVIRONMENT "OMP_NUM_THREADS=3;OMP_WAIT_POLICY=passive")

set(runtime ${PROJECT_SOURCE_DIR}/tests/gpu/harness/runtime)
add_executable(algorithms_harness_tests algorithms_test.cpp ${runtime}/cuda_runtime.cpp)
target_link_libraries(algorithms_harness_tests
  PRIVATE crosstune_test_main crosstune_portable crosstune_simt)
target_include_directories(algorithms_harness_tests PRIVATE ${runtime})
target_compile_definitions(algorithms_harness_tests PRIVATE __CUDACC__)
foreach(lanes 32 64)
  crosstune_test(algorithms.harness_${lanes} 900 algorithms_harness_tests)
  set_tests_properties(algorithms.harness_${lanes} PROPERTIES ENVIRONMENT SIMT_LANES=${lanes})
endforeach()

add_custom_target(algorithms_device_tests ALL)
if(CROSSTUNE_SANITIZE)
  return()
endif()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/include/*)
get_target_property(doctest_headers doctest::doctest INTERFACE_INCLUDE_DIRECTORIES)
list(REMOVE_ITEM doctest_headers ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(TRANSFORM doctest_headers PREPEND -I)

# algorithms_device_test(BACKEND COMPILER COMPILE FLAG... LINK FLAG...)
function(algorithms_device_test backend compiler)
  cmake_parse_arguments(PARSE_ARGV 2 flags "" "" "COMPILE;LINK")
  set(program algorithms_${backend}_tests)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/algorithms_test.cpp)
  add_custom_command(OUTPUT ${program}
    COMMAND ${compiler} -std=c++20 ${flags_COMPILE} -DDOCTEST_CONFIG_SUPER_FAST_ASSERTS
            -I${PROJECT_SOURCE_DIR}/kernels/include ${doctest_headers} -c ${source} -o ${program}.o
    COMMAND ${compiler} ${program}.o $<TARGET_OBJECTS:crosstune_test_main> ${flags_LINK}
            -o ${program}
    DEPENDS ${source} ${headers} crosstune_test_main $<TARGET_OBJECTS:crosstune_test_main>
    VERBATIM)
  add_custom_target(algorithms_${backend} DEPENDS ${program})
  add_dependencies(algorithms_device_tests algorithms_${backend})
endfunction()

find_program(OFFLOAD_CLANG clang++)
if(OFFLOAD_CLANG)
  set(offload -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/probe.cpp "#include <omp.h>\nint main() {}\n")
  execute_process(COMMAND ${OFFLOAD_CLANG} ${offload} probe.cpp -o probe
    WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(NOT failed)
    algorithms_device_test(openmp_target ${OFFLOAD_CLANG} LINK ${offload}
      COMPILE ${offload} -DCROSSTUNE_TARGET_FORM=CROSSTUNE_FORM_COMBINED)
  endif()
endif()

# scripts/gpu-check takes these two to a node that may have an older C++ library. With the PTX, any
# card from Turing on can run the first.
find_program(NVCC nvcc PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
if(NVCC)
  set(code -gencode "arch=compute_75,code=[sm_90,compute_75]")
  algorithms_device_test(cuda ${NVCC} COMPILE -x cu --extended-lambda --no-compress ${code}
    LINK ${code} -Xcompiler -static-libstdc++)
endif()

find_program(HIPCC hipcc PATHS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES bin)
set(CROSSTUNE_HIP_ARCH "" CACHE STRING "GPUs besides gfx90a to build the algorithms' HIP tests for")
if(HIPCC)
  set(code gfx90a ${CROSSTUNE_HIP_ARCH})
  list(TRANSFORM code PREPEND --offload-arch=)
  # Or hipcc would hand the work to nvcc, where that is installed too.
  set(hipcc ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd ${HIPCC} ${code})
  algorithms_device_test(hip "${hipcc}" COMPILE -O1 LINK -static-libstdc++)
endif()
