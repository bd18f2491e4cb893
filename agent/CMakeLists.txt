add_subdirectory(profiler)

crosstune_library(crosstune_agent)
get_target_property(sources crosstune_agent SOURCES)
list(FILTER sources EXCLUDE REGEX "/agent/profiler/")
set_target_properties(crosstune_agent PROPERTIES SOURCES "${sources}")
crosstune_embed(crosstune_agent portable_headers ${PROJECT_SOURCE_DIR}/kernels/include)
target_link_libraries(crosstune_agent
  PUBLIC crosstune_tuner Threads::Threads
  PRIVATE crosstune_counters nlohmann_json::nlohmann_json spdlog::spdlog ${CMAKE_DL_LIBS})
# Whoever builds the command gets the library for applications beside it.
add_dependencies(crosstune_agent crosstune_profiler)
