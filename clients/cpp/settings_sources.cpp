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

node::Config on_platform(node::Config config, std::string_view platform) {
    config.platform = platform.empty() ? config.platform : std::string(platform);
    return config;
}

/// From the first source that has measured settings to give, or else the first with any.
template <class Ask>
SettingsSources::Found first_answer(const SettingsIndexes& sources, Ask ask) {
    std::optional<SettingsSources::Found> weaker;
    for (const auto& source : sources) {
        const SettingsSources::Found found = ask(source);
        const std::optional<Match> match = found.answer->choice().match;
        if (match && match != Match::by_default) {
            return found;
        }
        if (!weaker || (!weaker->answer->choice().match && match)) {
            weaker = found;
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

SettingsSources::Found SettingsSources::nothing(std::string_view platform, const Context& context) {
    if (no_answer_ == nullptr) {
        Choice choice;
        choice.kernel = split(reference_, '@').front();
        choice.note = fmt::format(
            "there are no settings for {}: {}", reference_,
            !fault_.empty() ? fault_
            : context.config.server.empty()
                ? "CROSSTUNE_SETTINGS names no file for it, and CROSSTUNE_SERVER is not set"
                : "the server has not answered yet");
        no_answer_ = context.pool.intern(choice, false);
    }
    auto found = unanswered_.find(platform);
    if (found == unanswered_.end()) {
        found = unanswered_
                    .emplace(platform, context.here
                                           .question_for({host_backend},
                                                         on_platform(context.config, platform))
                                           .platform)
                    .first;
    }
    return {no_answer_, &found->second};
}

IndexAnswers& SettingsSources::answers_of(const std::shared_ptr<const lookup::SettingsIndex>& index,
                                          std::string_view platform, Among among,
                                          const Context& context) {
    if (const auto found = answers_.find(std::tuple(index.get(), among, platform));
        found != answers_.end()) {
        return found->second;
    }
    lookup::Question question = context.here.question_for(node::likely_backends(*index),
                                                          on_platform(context.config, platform));
    if (among.kind == Among::Kind::header || among.kind == Among::Kind::defaults) {
        question.variants =
            among.kind == Among::Kind::header ? variants_ : default_variants(*index);
    } else {
        question.variants.emplace();
        for (const std::int64_t variant :
             among.kind == Among::Kind::given ? given_ : std::vector{among.variant}) {
            question.variants->push_back(variants_->at(variant));
        }
    }
    return answers_
        .try_emplace({index.get(), among, std::string(platform)}, index, question,
                     among.kind == Among::Kind::one ? std::optional(among.variant) : std::nullopt)
        .first->second;
}

SettingsSources::Found SettingsSources::look_up(const Problem& sizes, std::string_view platform,
                                                bool for_launch, const Context& context) {
    if (const std::uint64_t now = generation; std::exchange(generation_, now) != now) {
        current_ = sources();
        answers_.clear();
        no_answer_ = nullptr;
        unanswered_.clear();
    }
    if (current_.empty()) {
        return nothing(platform, context);
    }
    const auto ask = [&](const SettingsIndexes& indexes, Among among) {
        return first_answer(indexes, [&](const auto& index) {
            IndexAnswers& answers = answers_of(index, platform, among, context);
            return Found{answers.answer(sizes, context.pool), &answers.platform()};
        });
    };
    if (!variants_) {
        return ask(current_, {for_launch ? Among::Kind::defaults : Among::Kind::header});
    }
    // The application may have laid its arrays out for the variant that it was given first.
    if (choosing_.empty()) {
        choosing_ = current_;
    }
    const Found first = ask(choosing_, {});
    const std::optional<std::int64_t> variant = first.answer->choice().variant;
    if (variant && !contains(given_, *variant)) {
        if (!for_launch) {
            given_.push_back(*variant);
            ++generation;
        } else if (!given_.empty()) {
            // This problem's own variant cannot be the one that is running.
            return ask(current_, {Among::Kind::given});
        }
    }
    if (choosing_ == current_ || !variant) {
        return first;
    }
    const Found latest = ask(current_, {Among::Kind::one, *variant});
    return latest.answer->choice().match ? latest : first;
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
