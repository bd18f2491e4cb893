// The JSON that the client library needs, which links none of the rest.
#include "schema/json/json_mapping.hpp"
#include "schema/reports/look_up.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune {

CROSSTUNE_FIELDS(PlatformDescription, name, backend, device, compiler, compiler_major, cores, labelled,
                 aliases)
CROSSTUNE_FIELDS(ParameterDescription, name, values, preferred, is_macro, at_launch, is_used)
CROSSTUNE_FIELDS(Need, resource, amount, steps)
CROSSTUNE_FIELDS(SpaceDescription, backends, parameters, constraints, stated_default, needs)
CROSSTUNE_FIELDS(Outcome, platform, measured_at, ranked, efficiency)
CROSSTUNE_FIELDS(ProblemOutcomes, problem, outcomes)
CROSSTUNE_FIELDS(LossEstimate, mean, worst, trials)
CROSSTUNE_FIELDS(SettingsFile, crosstune_settings, kernel, version, changed_at, problem, forms,
                 variants, platforms, settings, problems, wrong, wrong_on, losses, trusted)
CROSSTUNE_FIELDS(Choice, kernel, version, platform, match, settings, measured_at, variant,
                 CROSSTUNE_PROVENANCE_FIELDS)
CROSSTUNE_FIELDS(Miss, kernel, problem, platform)
CROSSTUNE_FIELDS(MissBatch, misses)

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
    const Json json = parse_json(problem_document);
    return json.contains("detail") ? Mapping<std::string>::read(json["detail"]) : "";
}

SettingsFile parse_settings_file(std::string_view text) {
    Json json = parse_json(text);
    constexpr const char* key = "crosstune_settings";
    const int format = json.contains(key) ? detail::read_at<int>(json[key], key) : 0;
    if (format < 1) {
        throw InputError("not a settings file; `crosstune export --format settings` writes one");
    }
    if (format > settings_format) {
        throw InputError(fmt::format("the settings have format {}, from a newer crosstune; this "
                                     "one reads up to {}",
                                     format, settings_format));
    }
    forget_new_backends(json);
    return Mapping<SettingsFile>::read(json);
}

} // namespace crosstune
