add_library(crosstune_simt SHARED harness/simt.cpp)
target_link_libraries(crosstune_simt PUBLIC crosstune_options)

# Each vendor's doubles get a folder, under the names that the real libraries have. They need the
# real header and the real compiler; the tests that use them skip where the folder is absent.
find_path(CUDA_HEADERS cuda.h PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
find_library(REAL_NVRTC nvrtc PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES lib64)
find_path(HIP_HEADERS hip/hip_runtime_api.h PATHS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include)
find_library(REAL_HIPRTC NAMES hiprtc amdhip64 PATHS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES lib)

add_library(crosstune_fake_gpu OBJECT doubles/fake_gpu.cpp)
target_link_libraries(crosstune_fake_gpu PUBLIC crosstune_portable crosstune_simt ${CMAKE_DL_LIBS})
add_library(crosstune_fake_compilers OBJECT doubles/compilers.cpp)
target_link_libraries(crosstune_fake_compilers PUBLIC crosstune_options ${CMAKE_DL_LIBS})
target_compile_definitions(crosstune_fake_compilers PRIVATE
  REAL_NVRTC="${REAL_NVRTC}" REAL_HIPRTC="${REAL_HIPRTC}" HOST_COMPILER="${CMAKE_CXX_COMPILER}"
  PROJECT_ROOT="${PROJECT_SOURCE_DIR}" HARNESS="$<TARGET_FILE:crosstune_simt>")
set_target_properties(crosstune_fake_gpu crosstune_fake_compilers
  PROPERTIES POSITION_INDEPENDENT_CODE ON)

# crosstune_double(VENDOR FILE OBJECTS [SOURCE HEADERS])
function(crosstune_double vendor file objects)
  string(MAKE_C_IDENTIFIER double_${file} name)
  add_library(${name} MODULE ${ARGV3})
  target_link_libraries(${name} PRIVATE ${objects})
  if(ARGC GREATER 3)
    target_include_directories(${name} SYSTEM PRIVATE ${ARGV4})
    target_compile_definitions(${name} PRIVATE __HIP_PLATFORM_AMD__)
  endif()
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${file}
    LINKER_LANGUAGE CXX LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/doubles/${vendor})
endfunction()

if(CUDA_HEADERS AND REAL_NVRTC)
  file(STRINGS ${CUDA_HEADERS}/cuda.h version REGEX "^#define CUDA_VERSION ")
  string(REGEX REPLACE ".* ([0-9]+)[0-9][0-9][0-9]$" "\\1" major ${version})
  crosstune_double(cuda libcuda.so.1 crosstune_fake_gpu
    "doubles/cuda_driver.cpp;doubles/cuda_runtime.cpp" ${CUDA_HEADERS})
  crosstune_double(cuda libnvrtc.so.${major} crosstune_fake_compilers)
  find_library(REAL_CUPTI cupti PATHS ENV CUDA_HOME /usr/local/cuda
    PATH_SUFFIXES lib64 extras/CUPTI/lib64)
  if(CROSSTUNE_COUNTERS AND CUPTI_HEADERS AND REAL_CUPTI)
    crosstune_double(cuda libcupti.so.${major} "crosstune_options;${CMAKE_DL_LIBS}"
      doubles/cupti.cpp "${CUDA_HEADERS};${CUPTI_HEADERS}")
    set_source_files_properties(doubles/cupti.cpp
      PROPERTIES COMPILE_DEFINITIONS REAL_CUPTI="${REAL_CUPTI}")
  endif()
endif()
if(HIP_HEADERS AND REAL_HIPRTC)
  crosstune_double(hip libamdhip64.so.7 crosstune_fake_gpu doubles/hip_runtime.cpp ${HIP_HEADERS})
  crosstune_double(hip libhiprtc.so.7 crosstune_fake_compilers)
endif()
