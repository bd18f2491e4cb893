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
  $<$<BOOL:${CROSSTUNE_WERROR}>:-Werror>)
if(CROSSTUNE_SANITIZE)
  target_compile_options(crosstune_options INTERFACE
    -fsanitize=${CROSSTUNE_SANITIZE} -fno-sanitize-recover=all)
  target_link_options(crosstune_options INTERFACE -fsanitize=${CROSSTUNE_SANITIZE})
endif()

# A static library of every .cpp file under the current folder.
function(crosstune_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC crosstune_options)
endfunction()
