#include "clients/cli/output/logging.hpp"

#include "clients/cli/output/terminal.hpp"
#include "clients/node/locations.hpp"
#include "schema/json/wire.hpp"
#include "system/dates.hpp"
#include "system/errors.hpp"

#include <spdlog/formatter.h>
#include <spdlog/spdlog.h>

#include <map>

namespace crosstune::cli {
namespace {

bool logs_json = false;

class JsonLines : public spdlog::formatter {
public:
    void format(const spdlog::details::log_msg& entry, spdlog::memory_buf_t& out) override {
        const std::int64_t time_ms =
            std::chrono::duration_cast<std::chrono::milliseconds>(entry.time.time_since_epoch())
                .count();
        const auto level = spdlog::level::to_string_view(entry.level);
        const std::map<std::string, std::string> fields{
            {"time", exact_timestamp_text(time_ms, "Z")},
            {"level", std::string(level.begin(), level.end())},
            {"message", std::string(entry.payload.begin(), entry.payload.end())}};
        const std::string line = encode(fields) + "\n";
        out.append(line.data(), line.data() + line.size());
    }

    [[nodiscard]] std::unique_ptr<formatter> clone() const override {
        return std::make_unique<JsonLines>();
    }
};

} // namespace

void start_log(const std::string& format) {
    const std::string chosen = node::given_or(format, "CROSSTUNE_LOG_FORMAT");
    if (!chosen.empty() && chosen != "text" && chosen != "json") {
        throw InputError(fmt::format(R"({}: "{}" is neither text nor json)",
                                     format.empty() ? "CROSSTUNE_LOG_FORMAT" : "--log-format",
                                     chosen));
    }
    spdlog::set_level(spdlog::level::info);
    logs_json = chosen == "json";
    if (logs_json) {
        spdlog::set_formatter(std::make_unique<JsonLines>());
    }
}

void report_fault(const std::string& text) { logs_json ? spdlog::critical(text) : note(text); }

} // namespace crosstune::cli
