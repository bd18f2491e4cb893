crosstune_library(crosstune_server)
crosstune_embed(crosstune_server migration_files ${CMAKE_CURRENT_SOURCE_DIR}/store/migrations)
crosstune_embed(crosstune_server asset_files ${CMAKE_CURRENT_SOURCE_DIR}/assets)
target_link_libraries(crosstune_server
  PUBLIC crosstune_tuner Threads::Threads
  PRIVATE Boost::headers nlohmann_json::nlohmann_json OpenSSL::SSL SQLite::SQLite3 spdlog::spdlog ZLIB::ZLIB)
