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
    read_outline();
    const auto add_wrong = [this](const std::string& platform,
                                  const std::vector<std::size_t>& positions) {
        for (const std::size_t position : positions) {
            if (position >= file_.settings.size()) {
                throw InputError(R"("wrong" or "wrong_on" points beyond "settings")");
            }
            set_wrong(platform, position, true);
        }
    };
    add_wrong("", file_.wrong);
    for (const auto& [platform, positions] : file_.wrong_on) {
        add_wrong(platform, positions);
    }
    for (std::size_t i = 0; i < file_.problems.size(); ++i) {
        problem_map_.add(file_.problems[i].problem);
        std::ranges::sort(file_.problems[i].outcomes, {}, &Outcome::platform);
        for (const Outcome& outcome : file_.problems[i].outcomes) {
            check(outcome, i);
            count(outcome, 1);
        }
    }
    problem_map_.order();
    portable_.resize(file_.problems.size());
}

void SettingsIndex::read_outline() {
    spaces_.clear();
    for (const SpaceDescription& space : file_.forms) {
        spaces_.emplace_back(space, file_, fmt::format("forms[{}]", spaces_.size()));
    }
    platforms_.clear();
    for (std::size_t i = 0; i < file_.platforms.size(); ++i) {
        platforms_.emplace(file_.platforms[i].name, i);
    }
    ++outline_number_;
}

void SettingsIndex::check(const Outcome& outcome, std::size_t problem) const {
    const auto refuse = [&](const char* cause) {
        throw InputError(
            fmt::format(R"(problems[{}], on "{}": {})", problem, outcome.platform, cause));
    };
    if (!platforms_.contains(outcome.platform)) {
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
}

void SettingsIndex::count(const Outcome& outcome, int change) {
    Tried& tried = tried_[outcome.platform];
    if (has_best(outcome) && (tried.bests += change) == (change > 0 ? 1 : 0)) {
        const auto place = std::ranges::lower_bound(tuned_, outcome.platform);
        change > 0 ? tuned_.insert(place, outcome.platform) : tuned_.erase(place);
        ++outline_number_;
    }
    if ((tried.outcomes += change) == 0) {
        tried_.erase(outcome.platform);
    }
    if (outcome.measured_at > measured_until_) {
        measured_until_ = *outcome.measured_at;
    }
}

void SettingsIndex::set_outline(SettingsFile outline) {
    file_.problem = std::move(outline.problem);
    file_.forms = std::move(outline.forms);
    file_.platforms = std::move(outline.platforms);
    read_outline();
}

std::size_t SettingsIndex::add_settings(Settings settings) {
    file_.settings.push_back(std::move(settings));
    return file_.settings.size() - 1;
}

void SettingsIndex::add_problems(const std::vector<Problem>& problems) {
    for (const Problem& problem : problems) {
        problem_map_.add(file_.problems.emplace_back(problem).problem);
    }
    if (!problems.empty()) {
        problem_map_.order();
        portable_.resize(file_.problems.size());
    }
}

void SettingsIndex::set_outcome(std::size_t problem, Outcome outcome) {
    std::vector<Outcome>& outcomes = file_.problems[problem].outcomes;
    const auto place = std::ranges::lower_bound(outcomes, outcome.platform, {}, &Outcome::platform);
    const bool had_one = place != outcomes.end() && place->platform == outcome.platform;
    if (!outcome.ranked.empty()) {
        count(outcome, 1);
    }
    if (had_one) {
        count(*place, -1);
        *place = std::move(outcome);
        if (place->ranked.empty()) {
            outcomes.erase(place);
        }
    } else if (!outcome.ranked.empty()) {
        outcomes.insert(place, std::move(outcome));
    }
    portable_[problem].reset();
}

void SettingsIndex::set_wrong(const std::string& platform, std::size_t settings, bool is_wrong) {
    if (is_wrong) {
        wrong_[platform].insert(file_.settings[settings]);
    } else {
        wrong_[platform].erase(file_.settings[settings]);
    }
}

void SettingsIndex::set_estimates(Estimates estimates) {
    file_.losses = std::move(estimates.losses);
    file_.trusted = std::move(estimates.trusted);
    file_.ranges = std::move(estimates.ranges);
}

bool SettingsIndex::is_wrong(const std::string& platform, const Settings& settings) const {
    const auto is_among = [&](const std::string& name) {
        const auto found = wrong_.find(name);
        return found != wrong_.end() && found->second.contains(settings);
    };
    return is_among("") || (!platform.empty() && is_among(platform));
}

std::shared_ptr<const PortableOrder> SettingsIndex::portable(const ProblemOutcomes& problem,
                                                             const std::string& without) const {
    if (outcome_on(without, problem) != nullptr) {
        return std::make_shared<PortableOrder>(portable_order(file_, problem, without));
    }
    const std::scoped_lock lock(portable_mutex_);
    auto& kept = portable_[&problem - file_.problems.data()];
    return kept ? kept
                : kept = std::make_shared<PortableOrder>(portable_order(file_, problem, without));
}

const Outcome* outcome_on(const std::string& platform, const ProblemOutcomes& problem) {
    const auto found = std::ranges::lower_bound(problem.outcomes, platform, {}, &Outcome::platform);
    return found != problem.outcomes.end() && found->platform == platform ? &*found : nullptr;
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
    if (spaces_.empty() && !given.empty()) {
        if (const NearestProblems nearest(problem_map_, given);
            nearest.size() > 0 && nearest[0].squares < 0) {
            return given;
        }
    }
    if (!spaces_.empty()) {
        return complete_problem(spaces_.front().kernel(), given);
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
