crosstune_library(crosstune_tuner)
crosstune_embed(crosstune_tuner suite_files ${PROJECT_SOURCE_DIR}/kernels/suite)
target_link_libraries(crosstune_tuner
  PUBLIC crosstune_schema crosstune_portable
  PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
