# The counters, which the worker links statically and applications load as a shared library.
file(GLOB counter_sources CONFIGURE_DEPENDS *.cpp)
add_library(crosstune_counters STATIC ${counter_sources})
target_link_libraries(crosstune_counters PUBLIC crosstune_options fmt::fmt ${CMAKE_DL_LIBS})

# Only the headers are needed to build: the libraries are loaded at run time.
option(CROSSTUNE_COUNTERS "Use PAPI and CUPTI where their headers are found" ON)
find_path(PAPI_HEADERS papi.h PATHS ENV PAPI_DIR PATH_SUFFIXES include)
find_path(CUDA_HEADERS cuda.h PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
find_path(CUPTI_HEADERS cupti_range_profiler.h PATHS ENV CUDA_HOME /usr/local/cuda
  PATH_SUFFIXES include extras/CUPTI/include)
if(CROSSTUNE_COUNTERS AND PAPI_HEADERS)
  target_include_directories(crosstune_counters SYSTEM PRIVATE ${PAPI_HEADERS})
  target_compile_definitions(crosstune_counters PRIVATE CROSSTUNE_HAS_PAPI)
endif()
if(CROSSTUNE_COUNTERS AND CUDA_HEADERS AND CUPTI_HEADERS)
  target_include_directories(crosstune_counters SYSTEM PRIVATE ${CUPTI_HEADERS} ${CUDA_HEADERS})
  target_compile_definitions(crosstune_counters PRIVATE CROSSTUNE_HAS_CUPTI)
endif()

# The files from elsewhere are built again, as position-independent code.
file(GLOB application_sources CONFIGURE_DEPENDS application/*.cpp)
add_library(crosstune_profiler MODULE ${application_sources}
  ../device/gpu_api.cpp ../device/shared_library.cpp ${PROJECT_SOURCE_DIR}/system/text.cpp)
target_link_libraries(crosstune_profiler PRIVATE crosstune_counters crosstune_portable)
target_link_options(crosstune_profiler PRIVATE LINKER:--no-undefined)
set_target_properties(crosstune_profiler PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_target_properties(crosstune_counters crosstune_profiler PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

# Not CMAKE_INSTALL_LIBDIR: the headers look for it beside their own folder, under this name.
install(TARGETS crosstune_profiler LIBRARY DESTINATION lib)
