set(json_and_log nlohmann_json::nlohmann_json spdlog::spdlog)
crosstune_library(platform USES kernel PRIVATE ${json_and_log})
crosstune_library(arrays USES platform)
crosstune_library(backends USES arrays PRIVATE ${json_and_log})
crosstune_library(languages USES backends package)
add_subdirectory(preload)
add_subdirectory(profiler)
crosstune_library(monitor USES platform PRIVATE spdlog::spdlog)
crosstune_library(build USES languages PRIVATE spdlog::spdlog)
crosstune_library(worker USES analysis monitor package profiler PRIVATE ${json_and_log})
crosstune_library(jobs USES build regions worker PRIVATE ${json_and_log})
crosstune_library(daemon USES jobs PRIVATE ${json_and_log})

# The worker runs these when a kernel has Python code.
crosstune_embed(crosstune_backends python_scripts
  ${PROJECT_SOURCE_DIR}/agent/backends/python/scripts)
crosstune_embed(crosstune_build portable_headers ${PROJECT_SOURCE_DIR}/kernels/include)
