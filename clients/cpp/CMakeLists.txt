file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(crosstune_client SHARED ${sources})
crosstune_unity(crosstune_client)
set_target_properties(crosstune_client PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(crosstune_client PRIVATE crosstune_node crosstune_transport)
target_compile_definitions(crosstune_client PRIVATE CROSSTUNE_BUILDING_CLIENT)
target_include_directories(crosstune_client PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
# It may have a thread running, so it is never unloaded.
target_link_options(crosstune_client PRIVATE
  LINKER:--as-needed,--gc-sections,--no-undefined,-z,nodelete,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Its interface has launch_settings, which may grow with any minor release.
set_target_properties(crosstune_client PROPERTIES
  OUTPUT_NAME crosstune VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
