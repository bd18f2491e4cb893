crosstune_library(${CMAKE_CURRENT_SOURCE_DIR} USES system PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(crosstune_schema PRIVATE CROSSTUNE_VERSION="${PROJECT_VERSION}")
# Two units, since the client library links the first and none of the other JSON.
set_source_files_properties(json/client_wire.cpp json/json.cpp json/json_mapping.cpp
  PROPERTIES UNITY_GROUP client_json)
set_source_files_properties(json/wire.cpp PROPERTIES UNITY_GROUP json)
