#include "agent/profiler/application/environment.hpp"

#include "agent/profiler/metrics.hpp"
#include "system/text.hpp"

#include <unistd.h>

#include <filesystem>
#include <mutex>
#include <set>

namespace crosstune::profiler {
namespace {

std::string value_of(const char* variable) {
    const char* value = std::getenv(variable);
    return value == nullptr ? "" : value;
}

} // namespace

void warn(const std::string& text) {
    static std::mutex mutex;
    // It is needed after the program's static objects are gone.
    static auto& said = *new std::set<std::string>;
    const std::scoped_lock lock(mutex);
    if (said.insert(text).second) {
        std::fprintf(stderr, "crosstune: %s\n", text.c_str());
    }
}

std::string output_path(const char* variable) {
    std::string path = value_of(variable);
    if (const std::size_t mark = path.find("%p"); mark != std::string::npos) {
        path.replace(mark, 2, std::to_string(::getpid()));
    }
    std::error_code error;
    const std::filesystem::path absolute = std::filesystem::absolute(path, error);
    return path.empty() || error ? path : absolute.string();
}

std::size_t events_per_pass() {
    const std::string text = value_of("CROSSTUNE_PROFILE_PER_PASS");
    const std::int64_t limit = parse_integer(text).value_or(0);
    if (!text.empty() && limit < 1) {
        warn("CROSSTUNE_PROFILE_PER_PASS is ignored: give a number of events, at least 1");
    }
    return std::max<std::int64_t>(limit, 0);
}

bool replay_is_allowed() {
    const std::string text = value_of("CROSSTUNE_PROFILE_REPLAY");
    if (!text.empty() && text != "declared") {
        warn("CROSSTUNE_PROFILE_REPLAY is ignored: its one value is `declared`");
    }
    return text == "declared";
}

std::vector<std::string> wanted_metrics() {
    try {
        if (const std::string file = value_of("CROSSTUNE_PROFILE_METRICS"); !file.empty()) {
            return read_metric_names(file);
        }
    } catch (const InputError& error) {
        warn(std::string(error.what()) + "; time alone is recorded");
    }
    return {};
}

} // namespace crosstune::profiler
