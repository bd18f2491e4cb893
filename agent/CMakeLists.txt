crosstune_library(crosstune_agent)
crosstune_embed(crosstune_agent portable_headers ${PROJECT_SOURCE_DIR}/kernels/include)
target_link_libraries(crosstune_agent
  PUBLIC crosstune_tuner Threads::Threads
  PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog ${CMAKE_DL_LIBS})
