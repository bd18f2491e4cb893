// What the server, and whoever starts the agents of a kind of node, say to each other.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosstune::inline schema {

/// An agent whose label starts so takes only the work of the sweeps that name its label.
inline constexpr std::string_view dedicated_prefix = "crosstune-";

struct NodeKindNote {
    std::string note;
    /// No more agents will come, so what waits for one fails.
    std::optional<std::string> error;
};

/// Over all the sweeps that name a label.
struct NodeKindReport {
    std::vector<std::int64_t> sweeps;
    /// Whether any of them is running or waiting.
    bool open = false;
    /// Whether an agent with the label would find work.
    bool pending = false;
    /// Changes whenever the work on its platforms gets on, and means nothing else.
    std::int64_t progress = 0;
    /// Connected, with the label.
    std::int64_t agents = 0;
    std::vector<std::string> platforms;
};

} // namespace crosstune::inline schema
