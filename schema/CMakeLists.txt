crosstune_library(${CMAKE_CURRENT_SOURCE_DIR} USES system PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(crosstune_schema PRIVATE CROSSTUNE_VERSION="${PROJECT_VERSION}")
# The client library links these two, and none of the other JSON.
set_source_files_properties(json/client_wire.cpp json/json.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
