#include "clients/cpp/settings_sources.hpp"

#include "clients/cpp/client.hpp"
#include "schema/json/wire.hpp"
#include "system/file.hpp"
#include "tuner/lookup/look_up.hpp"
#include "tuner/space/space.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

namespace crosstune::client {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> files_at(const fs::path& path) {
    std::set<fs::path> files;
    std::error_code no_folder;
    for (const fs::directory_entry& entry : fs::directory_iterator(path, no_folder)) {
        if (entry.path().string().ends_with(".settings.json")) {
            files.insert(entry.path());
        }
    }
    return no_folder ? std::set{path} : files;
}

std::vector<Settings> default_variants(const lookup::SettingsIndex& index) {
    std::vector<Settings> variants;
    for (const lookup::BackendSpace& space : index.spaces()) {
        variants.push_back(space.compiled_part(space::preferred_settings(space.kernel())));
    }
    return variants;
}

/// Constraints are no part of a version, and an older file's settings may break the later ones.
bool agrees_with(const SettingsFile& older, const SettingsFile& latest) {
    return older.version == latest.version &&
           std::ranges::equal(older.forms, latest.forms, {}, &SpaceDescription::constraints,
                              &SpaceDescription::constraints);
}

/// From the first source that has measured settings to give, or else the first with any.
template <class Ask>
SettingsSources::Found first_answer(const SettingsIndexes& sources, Ask ask) {
    std::optional<SettingsSources::Found> weaker;
    for (const auto& source : sources) {
        SettingsSources::Found found = ask(*source);
        if (found.choice.match && found.choice.match != Match::by_default) {
            return found;
        }
        if (!weaker || (!weaker->choice.match && found.choice.match)) {
            weaker = std::move(found);
        }
    }
    return *weaker;
}

} // namespace

SettingsSources::SettingsSources(std::string reference, const SettingsIndexes& shipped)
    : reference_(std::move(reference)) {
    for (const auto& index : shipped) {
        const SettingsFile& file = index->file();
        if (index->is_of(reference_)) {
            local_.push_back(index);
        } else if (reference_.starts_with(file.kernel + "@")) {
            fault_ = "the settings file is of version " + file.version;
        }
    }
}

SettingsSources::SettingsSources(const std::shared_ptr<const lookup::SettingsIndex>& compiled,
                                 const SettingsIndexes& shipped)
    : SettingsSources(compiled->file().kernel + "@" + compiled->file().version, shipped) {
    variants_ = compiled->file().variants;
    local_.insert(local_.begin(), compiled);
}

std::string SettingsSources::target() const {
    return make_target("/v1/export", {{"kernel", reference_},
                                      {"format", "settings"},
                                      {"variants", variants_ ? encode(*variants_) : ""}});
}

bool SettingsSources::take(const Update& update) {
    if (update.index) {
        fetched_ = update.index;
        return true;
    }
    return !update.fault.empty() && std::exchange(fault_, update.fault) != update.fault;
}

SettingsIndexes SettingsSources::sources() const {
    std::multimap<std::string, std::shared_ptr<const lookup::SettingsIndex>, std::greater<>>
        by_date;
    if (fetched_) {
        by_date.emplace(fetched_->measured_until(), fetched_);
    }
    for (const auto& index : local_) {
        by_date.emplace(index->measured_until(), index);
    }
    SettingsIndexes sources;
    for (const auto& [date, index] : by_date) {
        if (sources.empty() || agrees_with(index->file(), sources.front()->file())) {
            sources.push_back(index);
        }
    }
    // What the server's latest results leave out, it has withdrawn.
    const auto has_results = [](const ProblemOutcomes& one) { return !one.outcomes.empty(); };
    if (fetched_ && sources.front() == fetched_ &&
        std::ranges::any_of(fetched_->file().problems, has_results)) {
        sources.resize(1);
    }
    return sources;
}

SettingsSources::Found SettingsSources::nothing(node::ThisPlatform& here,
                                                const node::Config& config) const {
    Found found;
    found.choice.kernel = split(reference_, '@').front();
    found.choice.note =
        fmt::format("there are no settings for {}: {}", reference_,
                    !fault_.empty() ? fault_
                    : config.server.empty()
                        ? "CROSSTUNE_SETTINGS names no file for it, and CROSSTUNE_SERVER is not set"
                        : "the server has not answered yet");
    found.platform = here.question_for({host_backend}, config).platform;
    return found;
}

SettingsSources::Found SettingsSources::look_up(const Problem& sizes, bool for_launch,
                                                node::ThisPlatform& here,
                                                const node::Config& config) {
    const SettingsIndexes current = sources();
    if (current.empty()) {
        return nothing(here, config);
    }
    std::optional<std::vector<Settings>> variants = variants_;
    const auto ask = [&](const lookup::SettingsIndex& index) {
        lookup::Question question = here.question_for(node::likely_backends(index), config);
        question.problem = index.whole_problem(sizes);
        question.variants = for_launch && !variants ? default_variants(index) : variants;
        const bool is_portable =
            std::ranges::any_of(index.spaces(), &lookup::BackendSpace::has_launch_settings);
        return Found{crosstune::lookup::look_up(index, question), question.platform, is_portable};
    };
    if (!variants_) {
        return first_answer(current, ask);
    }
    // The application may have laid its arrays out for the variant that it was given first.
    choosing_ = choosing_.empty() ? current : choosing_;
    Found first = first_answer(choosing_, ask);
    if (first.choice.variant && !contains(given_, variants_->at(*first.choice.variant))) {
        if (!for_launch) {
            given_.push_back(variants_->at(*first.choice.variant));
            ++generation;
        } else if (!given_.empty()) {
            // This problem's own variant cannot be the one that is running.
            variants = given_;
            return first_answer(current, ask);
        }
    }
    if (choosing_ == current || !first.choice.variant) {
        return first;
    }
    variants = {variants_->at(*first.choice.variant)};
    Found latest = first_answer(current, ask);
    latest.choice.variant = first.choice.variant;
    return latest.choice.match ? latest : first;
}

SettingsIndexes read_shipped(const node::Config& config) {
    SettingsIndexes shipped;
    for (const std::string& path : config.settings) {
        for (const fs::path& file : files_at(path)) {
            try {
                shipped.push_back(lookup::read_settings_index(read_file(file), file));
            } catch (const Error& error) {
                node::warn(error.what());
            }
        }
    }
    return shipped;
}

} // namespace crosstune::client
