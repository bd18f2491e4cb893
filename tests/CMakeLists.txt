# crosstune_test(NAME SECONDS PROGRAM [ARGUMENT]...), where PROGRAM is a target.
function(crosstune_test name seconds program)
  if(CROSSTUNE_SANITIZE)
    set(watch ${PROJECT_SOURCE_DIR}/tests/sanitizers/watch ${PROJECT_BINARY_DIR}/reports/${name})
    math(EXPR seconds "3 * ${seconds}")
  endif()
  add_test(NAME ${name} COMMAND ${watch} $<TARGET_FILE:${program}> ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${seconds})
endfunction()

add_subdirectory(fuzz)
if(CROSSTUNE_SANITIZE MATCHES fuzzer)
  return()
endif()

find_package(doctest REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(crosstune_test_main OBJECT test_main.cpp)
target_link_libraries(crosstune_test_main PUBLIC crosstune_options doctest::doctest)
target_compile_definitions(crosstune_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# Optimising assertions takes far longer than running them.
target_compile_options(crosstune_test_main PUBLIC -O0)

add_library(crosstune_worker_signals OBJECT sanitizers/worker_signals.cpp)
target_link_libraries(crosstune_worker_signals PRIVATE crosstune_options)
if(CROSSTUNE_SANITIZE)
  target_link_libraries(crosstune PRIVATE crosstune_worker_signals)
endif()

# crosstune_tests(FOLDER LIBRARY...) builds FOLDER/*.cpp, if there are any, into FOLDER_tests.
function(crosstune_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  string(REPLACE "/" "_" name ${folder})
  add_executable(${name}_tests ${sources})
  crosstune_unity(${name}_tests)
  target_link_libraries(${name}_tests PRIVATE crosstune_test_main ${ARGN})
  crosstune_test(${name} 900 ${name}_tests)
endfunction()

crosstune_tests(schema crosstune_schema nlohmann_json::nlohmann_json)
# The other tests may see `encode` and `decode` only declared.
set_source_files_properties(schema/json_mapping_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
crosstune_tests(tuner crosstune_lookup crosstune_regions ZLIB::ZLIB)
target_compile_definitions(tuner_tests PRIVATE CROSSTUNE_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases"
  CROSSTUNE_PUBLIC_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
crosstune_tests(server crosstune_http)
crosstune_tests(agent crosstune_daemon)
crosstune_tests(clients crosstune_cli)

crosstune_tests(kernels crosstune_portable OpenMP::OpenMP_CXX)
# The library's loops are only ever used vectorised, so they are tested that way.
set_source_files_properties(kernels/host_test.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;$<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>")

add_subdirectory(gpu)
crosstune_tests(gpu crosstune_portable crosstune_simt)
set_source_files_properties(gpu/loops_test.cpp PROPERTIES COMPILE_OPTIONS -Wno-unknown-pragmas)

add_subdirectory(algorithms)

add_subdirectory(end_to_end)
