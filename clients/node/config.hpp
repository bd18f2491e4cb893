#pragma once

#include "schema/reports/look_up.hpp"

#include <chrono>
#include <filesystem>

namespace crosstune::node {

/// Each option is also an environment variable: `server` is CROSSTUNE_SERVER.
struct Config {
    std::string server;
    std::string token;
    std::string ca_file;
    bool plain_http = false;
    /// Files, and folders of `*.settings.json`.
    std::vector<std::string> settings;
    std::filesystem::path cache;
    std::string platform;
    std::optional<Backend> backend;
    ResourceLimits limits;
    /// Between requests of all the processes that share the cache. With 0, each asks once.
    std::chrono::seconds refresh{60};
    bool report_misses = false;

    /// An empty value restores the default. Throws InputError.
    void set(const std::string& option, const std::string& value);

    /// The cache's folder for a request to this server.
    [[nodiscard]] std::filesystem::path folder_for(const std::string& target) const;
};

/// A variable that makes no sense is remarked on, and ignored.
Config config_from_environment();

/// False if an MPI launcher or Slurm says that this process has a rank above 0.
bool is_first_rank();

/// A line on standard error, from the first rank alone.
void warn(const std::string& text);

} // namespace crosstune::node
