// The JSON that the client library needs, which links none of the rest.
#include "schema/json/client_fields.hpp"
#include "schema/json/json.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::inline schema {

CROSSTUNE_WIRE(std::vector<Settings>)
CROSSTUNE_WIRE(PlatformDescription)
CROSSTUNE_WIRE(SettingsFile)
CROSSTUNE_WIRE(Choice)
CROSSTUNE_WIRE(Miss)
CROSSTUNE_WIRE(MissBatch)

namespace {

/// A later server's new back end must not make the rest of its files unreadable.
void forget_new_backends(Json& file) {
    const auto forget = [](Json& backend) {
        if (backend.is_string() &&
            !contains(names_of_values(Backend{}), backend.get<std::string>())) {
            backend = to_text(Backend::unknown);
        }
    };
    for (const auto& [list, key] : {std::pair{"platforms", "backend"}, {"forms", "backends"}}) {
        if (!file.contains(list)) {
            continue;
        }
        for (Json& entry : file[list]) {
            if (entry.contains(key)) {
                // A single name iterates as itself.
                std::for_each(entry[key].begin(), entry[key].end(), forget);
            }
        }
    }
}

} // namespace

void check_miss(const Miss& miss) {
    constexpr std::size_t most_bytes = 2000;
    if (miss.kernel.empty() || (miss.platform.name.empty() && miss.platform.device.empty())) {
        throw InputError("give the kernel, and the platform's name or device");
    }
    if (!std::ranges::all_of(keys_of(miss.problem), is_identifier)) {
        throw InputError("a size needs a name of letters, digits and _");
    }
    if (encode(miss).size() > most_bytes) {
        throw InputError(fmt::format("a miss has at most {} bytes", most_bytes));
    }
}

std::string detail_of_error(std::string_view problem_document) {
    std::string text;
    read_member(mapping_of<std::string>, parse_json(problem_document), "detail", &text);
    return text;
}

SettingsFile parse_settings_file(std::string_view text) {
    Json json = parse_json(text);
    int format = 0;
    read_member(mapping_of<int>, json, "crosstune_settings", &format);
    if (format < 1) {
        throw InputError("not a settings file; `crosstune export --format settings` writes one");
    }
    if (format > settings_format) {
        throw InputError(fmt::format("the settings have format {}, from a newer crosstune; this "
                                     "one reads up to {}",
                                     format, settings_format));
    }
    forget_new_backends(json);
    SettingsFile file;
    read_fields(mapping_of<SettingsFile>, json, &file);
    return file;
}

} // namespace crosstune::inline schema
