# Enough for `crosstune` to tell whether a file has the directive.
crosstune_library(directive USES schema)

# The layout translator is a program of its own, so that nothing else needs libclang.
if(CROSSTUNE_SELF_CONTAINED)
  return()
endif()
file(GLOB llvm_folders CONFIGURE_DEPENDS /usr/lib/llvm-*/include/clang-c /usr/lib64/llvm*/include/clang-c)
list(TRANSFORM llvm_folders REPLACE "/include/clang-c$" "")
list(SORT llvm_folders COMPARE NATURAL ORDER DESCENDING)
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${llvm_folders} PATH_SUFFIXES include)
if(LIBCLANG_INCLUDE_DIR)
  find_library(LIBCLANG_LIBRARY clang HINTS ${LIBCLANG_INCLUDE_DIR}/.. PATH_SUFFIXES lib lib64)
  file(STRINGS ${LIBCLANG_INCLUDE_DIR}/clang-c/Index.h minor REGEX "define CINDEX_VERSION_MINOR ")
  string(REGEX MATCH "[0-9]+" minor "${minor}")
endif()
# libclang 14 has version 0.62 of the C API.
if(NOT LIBCLANG_LIBRARY OR NOT minor GREATER_EQUAL 62)
  message(STATUS "No libclang 14 or later: building without `crosstune transform`")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /translator/directive/)
add_executable(crosstune-transform ${sources})
crosstune_unity(crosstune-transform)
target_include_directories(crosstune-transform SYSTEM PRIVATE ${LIBCLANG_INCLUDE_DIR})
target_link_libraries(crosstune-transform PRIVATE crosstune_directive ${LIBCLANG_LIBRARY})
# Nearly all of its time is libclang's, and optimising would double the time to build it.
target_compile_options(crosstune-transform PRIVATE -O0)
set_target_properties(crosstune-transform PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
