# These load into any program, whose own C++ library may be older than ours or absent. So they carry
# what they need, and export only the functions that they stand in for.
function(crosstune_preloaded name)
  add_library(${name} MODULE ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/loaded_code.cpp)
  crosstune_unity(${name})
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  # Not crosstune_options: a sanitizer's runtime would have to be loaded before them.
  target_compile_options(${name} PRIVATE -O2 -Wall -Wextra -Wshadow -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-subobject-linkage>
    $<$<BOOL:${CROSSTUNE_WERROR}>:-Werror> -ffunction-sections -fdata-sections
    -ftls-model=initial-exec)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
  target_link_options(${name} PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--as-needed,--gc-sections,--no-undefined,-z,nodelete
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    CXX_VISIBILITY_PRESET hidden LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  install(TARGETS ${name} LIBRARY DESTINATION lib)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp models/*.cpp)
list(FILTER sources EXCLUDE REGEX /loaded_code.cpp)
crosstune_preloaded(crosstune_preload ${sources} ${PROJECT_SOURCE_DIR}/schema/launches/launch_files.cpp)

file(GLOB sources CONFIGURE_DEPENDS capture/*.cpp)
crosstune_preloaded(crosstune_capture ${sources})
