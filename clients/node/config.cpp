#include "clients/node/config.hpp"

#include "clients/node/locations.hpp"
#include "system/hash.hpp"
#include "tuner/lookup/backend_space.hpp"

#include <fmt/core.h>

#include <array>

namespace crosstune::node {
namespace {

std::vector<std::string> option_names() {
    return {"server",   "token",   "ca_file", "plain_http", "settings",     "cache",
            "platform", "backend", "limits",  "refresh_s",  "report_misses"};
}

std::chrono::seconds period_from(const std::string& value) {
    constexpr std::int64_t year_s = std::int64_t{366} * 24 * 3600;
    const std::int64_t seconds = parse_integer(value).value_or(-1);
    if (seconds < 0 || seconds > year_s) {
        throw InputError(
            fmt::format(R"("{}" is not a whole number of seconds, up to a year)", value));
    }
    return std::chrono::seconds(seconds);
}

bool flag_from(const std::string& value) {
    if (!contains(std::array{"", "0", "1"}, value)) {
        throw InputError(fmt::format(R"("{}" is neither 1 nor 0)", value));
    }
    return value == "1";
}

/// The application may change its working folder later.
std::filesystem::path anchored(const std::filesystem::path& path) {
    std::error_code no_working_folder;
    return std::filesystem::absolute(path, no_working_folder);
}

} // namespace

void Config::set(const std::string& option, const std::string& value) {
    if (option == "server") {
        server = trim(value);
    } else if (option == "token") {
        if (trim(value).find_first_of("\r\n") != std::string::npos) {
            throw InputError("a token is one line, and this one has several");
        }
        token = trim(value);
    } else if (option == "ca_file") {
        ca_file = value.empty() ? "" : anchored(value);
    } else if (option == "plain_http") {
        plain_http = flag_from(value);
    } else if (option == "settings") {
        settings = split(value, ':');
        std::erase(settings, "");
    } else if (option == "cache") {
        cache = anchored(value.empty() ? user_folder("XDG_CACHE_HOME", ".cache") / "settings"
                                       : std::filesystem::path(value));
    } else if (option == "platform") {
        platform = trim(value);
    } else if (option == "backend") {
        backend = value.empty() ? std::nullopt : std::optional(parse_enum<Backend>(value));
    } else if (option == "limits") {
        limits = lookup::limits_on(Backend::unknown, parse_problem(value));
    } else if (option == "refresh_s") {
        refresh = value.empty() ? Config{}.refresh : period_from(value);
    } else if (option == "report_misses") {
        report_misses = flag_from(value);
    } else {
        throw InputError("there is no such option (" + suggest(option, option_names(), "options") +
                         ")");
    }
}

std::filesystem::path Config::folder_for(const std::string& target) const {
    return cache / FieldHash().add(server).add(target).hex(16);
}

Config config_from_environment() {
    Config config;
    for (const std::string& option : option_names()) {
        const std::string name = "CROSSTUNE_" + upper_case(option);
        try {
            config.set(option, environment(name.c_str()));
        } catch (const InputError& error) {
            warn(name + " is ignored: " + error.what());
        }
    }
    return config;
}

bool is_first_rank() {
    // Slurm's comes last: under `mpirun` in a batch script, every rank inherits the script's.
    for (const char* name :
         {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID"}) {
        if (const auto rank = parse_integer(environment(name))) {
            return *rank == 0;
        }
    }
    return true;
}

void warn(const std::string& text) {
    if (is_first_rank()) {
        std::ignore = std::fputs(("crosstune: " + text + "\n").c_str(), stderr);
    }
}

} // namespace crosstune::node
