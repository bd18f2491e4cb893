add_subdirectory(translator)
crosstune_library(transport USES schema PRIVATE Boost::headers OpenSSL::SSL)
crosstune_library(node USES backends lookup transport)
crosstune_library(slurm USES daemon node store PRIVATE spdlog::spdlog)
add_subdirectory(cpp)

crosstune_library(cli USES daemon directive http slurm EXCEPT /main.cpp
  PRIVATE CLI11::CLI11 spdlog::spdlog)
add_subdirectory(dashboard)
crosstune_commit(crosstune_cli)
crosstune_embed(crosstune_cli template_files ${CMAKE_CURRENT_SOURCE_DIR}/templates)
crosstune_embed(crosstune_cli probe_files ${PROJECT_SOURCE_DIR}/kernels/probes)

# Each file in a folder of cli/commands is a command.
file(GLOB commands CONFIGURE_DEPENDS cli/commands/*/*.cpp)
list(TRANSFORM commands REPLACE ".*/(.+)\\.cpp$" "\\1_command()")
list(SORT commands)
list(JOIN commands ", " commands)
file(CONFIGURE OUTPUT all_commands.cpp CONTENT [[#include "clients/cli/options/command.hpp"
namespace crosstune::cli {
Subcommand @commands@;
std::vector<Subcommand> all_commands() { return {@commands@}; }
}
]] @ONLY)
target_sources(crosstune_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/all_commands.cpp)

add_executable(crosstune cli/main.cpp)
target_link_libraries(crosstune PRIVATE crosstune_cli spdlog::spdlog)
set_target_properties(crosstune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# It looks for these beside itself.
add_dependencies(crosstune crosstune_profiler_module crosstune_preload crosstune_capture)
if(TARGET crosstune-transform)
  add_dependencies(crosstune crosstune-transform)
endif()
