#include "tuner/lookup/settings_index.hpp"

#include "system/dates.hpp"
#include "tuner/kernel/instance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace crosstune::lookup {

SettingsIndex::SettingsIndex(SettingsFile file) : file_(std::move(file)) {
    if (file_.kernel.empty() || file_.version.empty()) {
        throw InputError(R"("kernel" and "version" must be given)");
    }
    measured_until_ = file_.changed_at;
    for (const SpaceDescription& space : file_.forms) {
        spaces_.emplace_back(space, file_, fmt::format("forms[{}]", spaces_.size()));
    }
    for (std::size_t i = 0; i < file_.platforms.size(); ++i) {
        platforms_.emplace(file_.platforms[i].name, i);
    }
    std::vector<std::size_t> wrong = file_.wrong;
    for (const auto& [platform, positions] : file_.wrong_on) {
        wrong.insert(wrong.end(), positions.begin(), positions.end());
    }
    if (!wrong.empty() && std::ranges::max(wrong) >= file_.settings.size()) {
        throw InputError(R"("wrong" or "wrong_on" points beyond "settings")");
    }
    for (std::size_t i = 0; i < file_.problems.size(); ++i) {
        problem_map_.add(file_.problems[i].problem);
        for (const Outcome& outcome : file_.problems[i].outcomes) {
            adopt(outcome, i);
        }
    }
}

void SettingsIndex::adopt(const Outcome& outcome, std::size_t problem) {
    const auto refuse = [&](const char* cause) {
        throw InputError(
            fmt::format(R"(problems[{}], on "{}": {})", problem, outcome.platform, cause));
    };
    const auto [tried, is_new] = tried_.try_emplace(outcome.platform, false);
    if (is_new && !platforms_.contains(outcome.platform)) {
        refuse(R"("platforms" does not list it)");
    }
    const auto is_listed = [this](std::size_t i) { return i < file_.settings.size(); };
    if (!std::ranges::all_of(outcome.ranked, is_listed)) {
        refuse(R"("ranked" points beyond "settings")");
    }
    const auto is_share = [](double share) { return share >= 0 && share <= 1; };
    if (outcome.efficiency.size() != outcome.ranked.size() ||
        !std::ranges::all_of(outcome.efficiency, is_share) ||
        !std::ranges::is_sorted(outcome.efficiency, std::greater{})) {
        refuse(R"("efficiency" needs a share from 1 down to 0 for each of "ranked")");
    }
    if (has_best(outcome) && !std::exchange(tried->second, true)) {
        tuned_.push_back(outcome.platform);
    }
    if (outcome.measured_at > measured_until_) {
        measured_until_ = *outcome.measured_at;
    }
}

const BackendSpace* SettingsIndex::space_on(Backend backend) const {
    const auto found = std::ranges::find_if(spaces_, [backend](const BackendSpace& space) {
        return contains(space.backends(), backend);
    });
    return spaces_.empty() ? nullptr : found == spaces_.end() ? &spaces_.front() : &*found;
}

const PlatformDescription& SettingsIndex::platform(const std::string& name) const {
    return file_.platforms[platforms_.at(name)];
}

bool SettingsIndex::is_of(const std::string& reference) const {
    return reference.size() >= file_.kernel.size() &&
           (file_.kernel + "@" + file_.version).starts_with(reference);
}

Problem SettingsIndex::whole_problem(const Problem& given) const {
    // Imported problems need not share the names of their sizes.
    if (spaces_.empty() && !given.empty() &&
        std::ranges::count(file_.problems, given, &ProblemOutcomes::problem) > 0) {
        return given;
    }
    Kernel sized;
    sized.name = file_.kernel;
    sized.problem = file_.problem;
    return complete_problem(sized, given);
}

Settings SettingsIndex::compiled_part(Backend backend, const Settings& settings) const {
    const BackendSpace* space = space_on(backend);
    return space == nullptr ? settings : space->compiled_part(settings);
}

std::shared_ptr<const SettingsIndex> read_settings_index(std::string_view text,
                                                         const std::string& origin) {
    try {
        return std::make_shared<SettingsIndex>(parse_settings_file(text));
    } catch (const InputError& error) {
        throw InputError(origin + ": " + error.what());
    }
}

std::optional<double> age_s(const std::string& measured_at) {
    const auto measured_ms = parse_timestamp(measured_at);
    return measured_ms ? std::optional<double>((now_ms() - *measured_ms) / 1000) : std::nullopt;
}

} // namespace crosstune::lookup
