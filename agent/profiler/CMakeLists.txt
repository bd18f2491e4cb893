# The counters, which the worker links statically and applications load as a shared library.
crosstune_library(${CMAKE_CURRENT_SOURCE_DIR} USES backends EXCEPT /application/)

# Only the headers are needed to build: the libraries are loaded at run time.
option(CROSSTUNE_COUNTERS "Use PAPI and CUPTI where their headers are found" ON)
find_path(PAPI_HEADERS papi.h PATHS ENV PAPI_DIR PATH_SUFFIXES include)
find_path(CUDA_HEADERS cuda.h PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
find_path(CUPTI_HEADERS cupti_range_profiler.h PATHS ENV CUDA_HOME /usr/local/cuda
  PATH_SUFFIXES include extras/CUPTI/include)
if(CROSSTUNE_COUNTERS AND PAPI_HEADERS)
  target_include_directories(crosstune_profiler SYSTEM PRIVATE ${PAPI_HEADERS})
  target_compile_definitions(crosstune_profiler PRIVATE CROSSTUNE_HAS_PAPI)
endif()
if(CROSSTUNE_COUNTERS AND CUDA_HEADERS AND CUPTI_HEADERS)
  target_include_directories(crosstune_profiler SYSTEM PRIVATE ${CUPTI_HEADERS} ${CUDA_HEADERS})
  target_compile_definitions(crosstune_profiler PRIVATE CROSSTUNE_HAS_CUPTI)
endif()

file(GLOB application_sources CONFIGURE_DEPENDS application/*.cpp)
add_library(crosstune_profiler_module MODULE ${application_sources})
crosstune_unity(crosstune_profiler_module)
target_link_libraries(crosstune_profiler_module PRIVATE crosstune_profiler)
target_link_options(crosstune_profiler_module PRIVATE LINKER:--as-needed,--gc-sections,--no-undefined)
set_target_properties(crosstune_profiler_module PROPERTIES OUTPUT_NAME crosstune_profiler
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} CXX_VISIBILITY_PRESET hidden)

# Not CMAKE_INSTALL_LIBDIR: the headers look for it beside their own folder, under this name.
install(TARGETS crosstune_profiler_module LIBRARY DESTINATION lib)
