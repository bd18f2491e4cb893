# What the command line shares with the library: it too recognises its node and delivers misses.
set(shared_sources config.cpp miss_spool.cpp this_platform.cpp)
list(TRANSFORM shared_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
target_sources(crosstune PRIVATE ${shared_sources})

# The parts of the product that a look-up rests on, compiled again for a shared library. The list is
# all that an application gets: no store, no search, no logging.
set(borrowed
  agent/device/gpu_api agent/device/shared_library agent/node
  agent/platform/allocation agent/platform/environment agent/process
  clients/cli/locations clients/http/http_transport clients/http/server_url clients/http/socket
  schema/address schema/channel
  schema/client_wire schema/detail/json schema/file schema/hash schema/measurement schema/platform
  schema/text schema/transport schema/value
  tuner/expression/arithmetic tuner/expression/expression tuner/expression/numeric
  tuner/expression/parser tuner/expression/tokens
  tuner/kernel/backends tuner/kernel/instance tuner/kernel/portable_settings
  tuner/lookup/catalogue tuner/lookup/form tuner/lookup/look_up tuner/lookup/nearness
  tuner/lookup/steps
  tuner/space tuner/space/constraints tuner/space/diagram tuner/space/partial_values
  tuner/space/walk)
list(TRANSFORM borrowed REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/\\1.cpp")
add_library(crosstune_client_core OBJECT ${borrowed} ${shared_sources})
# The linter sees them where they belong.
set_target_properties(crosstune_client_core PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(crosstune_client_core PRIVATE Boost::headers nlohmann_json::nlohmann_json)

add_library(crosstune_client SHARED answer.cpp c_interface.cpp client.cpp feed.cpp recall.cpp
  refresher.cpp turn.cpp $<TARGET_OBJECTS:crosstune_client_core>)
foreach(target crosstune_client_core crosstune_client)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections)
  target_link_libraries(${target} PRIVATE
    crosstune_options crosstune_portable fmt::fmt OpenSSL::SSL Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
target_compile_definitions(crosstune_client PRIVATE CROSSTUNE_BUILDING_CLIENT)
target_include_directories(crosstune_client PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
# It may have a thread running, so it is never unloaded.
target_link_options(crosstune_client PRIVATE
  LINKER:--gc-sections,--no-undefined,-z,nodelete,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Its interface has launch_settings, which may grow with any minor release.
set_target_properties(crosstune_client PROPERTIES
  OUTPUT_NAME crosstune VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
