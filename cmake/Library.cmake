set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Relative paths let clones in different folders share the cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

add_library(crosstune_options INTERFACE)
target_compile_features(crosstune_options INTERFACE cxx_std_20)
target_include_directories(crosstune_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(crosstune_options INTERFACE
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers
  # GCC 12 reports overlaps that cannot happen inside std::string's operator+.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
  # It takes the sources of a unity build for headers.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>
  $<$<BOOL:${CROSSTUNE_WERROR}>:-Werror>)
if(CROSSTUNE_SANITIZE)
  target_compile_options(crosstune_options INTERFACE
    -fsanitize=${CROSSTUNE_SANITIZE} -fno-sanitize-recover=all)
  target_link_options(crosstune_options INTERFACE -fsanitize=${CROSSTUNE_SANITIZE})
endif()

# Compiles a target's sources as one unit for each folder, which takes a third of the time. So a
# name in an anonymous namespace must be unique in its folder.
function(crosstune_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CROSSTUNE_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    # A wire.cpp defines `encode` and `decode`, which the other files may see only declared.
    if(NOT source MATCHES "/wire.cpp$")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# crosstune_library(FOLDER [USES FOLDER...] [PRIVATE LIBRARY...] [EXCEPT REGEX]) makes the static
# library crosstune_NAME of the sources under FOLDER, where NAME is the folder's last part. Shared
# libraries link these too, and keep only the functions that they call.
function(crosstune_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 given "" EXCEPT "USES;PRIVATE")
  cmake_path(GET folder FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(given_EXCEPT)
    list(FILTER sources EXCLUDE REGEX ${given_EXCEPT})
  endif()
  add_library(crosstune_${name} STATIC ${sources})
  crosstune_unity(crosstune_${name})
  list(TRANSFORM given_USES PREPEND crosstune_)
  target_link_libraries(crosstune_${name}
    PUBLIC crosstune_options ${given_USES} PRIVATE ${given_PRIVATE})
  set_target_properties(crosstune_${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(crosstune_${name} PRIVATE -ffunction-sections -fdata-sections)
endfunction()
