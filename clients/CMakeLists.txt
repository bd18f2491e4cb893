add_library(crosstune_http STATIC http/http_transport.cpp http/server_url.cpp http/socket.cpp)
target_link_libraries(crosstune_http
  PUBLIC crosstune_schema Threads::Threads PRIVATE Boost::headers OpenSSL::SSL)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cpp)
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cli/commands
  cli/commands/*.cpp)
list(TRANSFORM commands REPLACE "\\.cpp$" "_command()")
list(JOIN commands ", " commands)
file(CONFIGURE OUTPUT all_commands.cpp CONTENT [[#include "clients/cli/options/command.hpp"
namespace crosstune::cli {
Subcommand @commands@;
std::vector<Subcommand> all_commands() { return {@commands@}; }
}
]] @ONLY)
add_executable(crosstune ${cli_sources} ${CMAKE_CURRENT_BINARY_DIR}/all_commands.cpp)
crosstune_commit(crosstune)
crosstune_embed(crosstune template_files ${CMAKE_CURRENT_SOURCE_DIR}/templates)
crosstune_embed(crosstune probe_files ${PROJECT_SOURCE_DIR}/kernels/probes)
target_link_libraries(crosstune
  PRIVATE crosstune_agent crosstune_server crosstune_http CLI11::CLI11 spdlog::spdlog)
set_target_properties(crosstune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(cpp)
add_subdirectory(transform)
