add_library(crosstune_http STATIC http/http_transport.cpp)
target_link_libraries(crosstune_http PUBLIC crosstune_schema Threads::Threads PRIVATE Boost::headers)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(crosstune ${cli_sources})
crosstune_embed(crosstune template_files ${CMAKE_CURRENT_SOURCE_DIR}/templates)
crosstune_embed(crosstune probe_files ${PROJECT_SOURCE_DIR}/kernels/probes)
target_link_libraries(crosstune
  PRIVATE crosstune_agent crosstune_server crosstune_http CLI11::CLI11 spdlog::spdlog)
set_target_properties(crosstune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
