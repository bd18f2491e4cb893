// A harness takes the problem, the settings and `rounds` as NAME=VALUE arguments.
#pragma once

#include <crosstune/portable.hpp>

#include <map>
#include <stdexcept>
#include <string>

namespace bench {

class Options {
public:
    Options(int count, char** arguments) {
        for (int i = 1; i < count; ++i) {
            const std::string argument = arguments[i];
            const std::size_t equals = argument.find('=');
            if (equals == std::string::npos) {
                throw std::invalid_argument("expected NAME=VALUE, not " + argument);
            }
            values_[argument.substr(0, equals)] = argument.substr(equals + 1);
        }
    }

    [[nodiscard]] std::string text(const std::string& name) const {
        const auto found = values_.find(name);
        if (found == values_.end()) {
            throw std::invalid_argument("give " + name + "=VALUE");
        }
        return found->second;
    }

    [[nodiscard]] long integer(const std::string& name) const { return std::stol(text(name)); }

    /// Calls `use` with the queue that the settings describe.
    template <class Use>
    void with_queue(Use use) const {
        if (integer("streaming") != 0) {
            use(crosstune::host_queue<true>(launch()));
        } else {
            use(crosstune::host_queue<false>(launch()));
        }
    }

private:
    [[nodiscard]] crosstune::launch_settings launch() const {
        using crosstune::schedule_kind;
        const std::map<std::string, schedule_kind> schedules{{"static", schedule_kind::fixed},
                                                             {"dynamic", schedule_kind::dynamic},
                                                             {"guided", schedule_kind::guided}};
        return {.teams = integer("teams"),
                .threads = static_cast<int>(integer("threads")),
                .collapse = static_cast<int>(integer("collapse")),
                .tile = {integer("tile_x"), integer("tile_y"), integer("tile_z")},
                .schedule = schedules.at(text("schedule"))};
    }

    /// Starts with the library's defaults.
    std::map<std::string, std::string> values_{
        {"teams", "0"},     {"threads", "256"},     {"collapse", "1"},
        {"tile_x", "0"},    {"tile_y", "0"},        {"tile_z", "0"},
        {"streaming", "0"}, {"schedule", "static"}, {"layout", "row"}};
};

} // namespace bench
