// What is known of each portable setting. portable_settings.hpp has the questions that it answers.
#pragma once

#include "schema/backend.hpp"
#include "schema/value.hpp"

namespace crosstune::inline kernel {

/// How a setting reaches the portable library.
enum class Applied : std::uint8_t {
    /// In `launch_settings`, with no recompile.
    at_launch,
    /// As a template argument of the queue, in the table's order.
    queue_argument,
    /// As the macro CROSSTUNE_QUEUE_NAME, such as CROSSTUNE_TARGET_SIMD.
    macro,
    /// In the arrays' types, or in a GPU kernel's launch bounds.
    in_declarations,
};

/// What a setting is on one of the library's queues.
struct SettingOnQueue {
    PortableQueue queue;
    Applied applied;
    /// The values that are tried for loops 1, 2, ... deep. The last list holds for deeper loops,
    /// and with an empty one the setting is tried only where a kernel lists it.
    std::vector<std::vector<Value>> values;
    /// Whether every value gives the same launch, beside these settings and on so many cores.
    bool (*has_no_effect)(const Settings& settings, int cores) = nullptr;
    const char* constraint = nullptr;
    /// For a macro whose value is no number or flag.
    std::string (*spell)(const std::string& value) = nullptr;
};

struct PortableSetting {
    std::string name;
    /// On the host, the usual values give the launch of a plain `omp parallel for`.
    Value usual;
    std::vector<SettingOnQueue> queues;
    /// For a number.
    std::int64_t least = 0;
    std::int64_t most = INT32_MAX;
    /// For a word. With none, it is checked elsewhere.
    std::vector<Value> choices;
};

const std::vector<PortableSetting>& portable_table();

} // namespace crosstune::inline kernel
