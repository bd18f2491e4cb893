crosstune_library(crosstune_schema)
target_link_libraries(crosstune_schema
  PUBLIC fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json OpenSSL::SSL)
target_compile_definitions(crosstune_schema PRIVATE CROSSTUNE_VERSION="${PROJECT_VERSION}")
