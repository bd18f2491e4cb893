#include "server/queries/settings_files/summary_table.hpp"

#include "schema/json/wire.hpp"
#include "system/random.hpp"
#include "system/text.hpp"
#include "tuner/space/space.hpp"
#include "tuner/space/translation.hpp"

#include <algorithm>
#include <unordered_set>

namespace crosstune::queries {

std::int64_t series_basis(const Outline& outline, std::int64_t platform, std::int64_t revision) {
    return static_cast<std::int64_t>(random_at(outline.platforms.at(platform).basis, revision) | 1);
}

SummaryTable::SummaryTable(std::shared_ptr<const Outline> outline)
    : outline_(std::move(outline)), index_(outline_->index.file()) {}

const SummaryTable::SeriesPart* SummaryTable::find(const std::string& problem,
                                                   const std::string& platform) const {
    const auto position = problem_positions_.find(problem);
    if (position == problem_positions_.end()) {
        return nullptr;
    }
    const auto& series = problems_[position->second].series;
    const auto found = series.find(platform);
    return found == series.end() ? nullptr : &found->second;
}

std::pair<const SummaryTable::ProblemPart*, const SummaryTable::SeriesPart*>
SummaryTable::find(std::int64_t id) const {
    const Place& place = places_.at(id);
    return {&problems_[place.problem], &problems_[place.problem].series.at(place.platform)};
}

WrongSettings SummaryTable::wrong() const {
    WrongSettings all;
    for (const auto& [settings, problems] : wrong_counts_) {
        all.insert(all.end(), settings);
    }
    return all;
}

std::vector<SummaryTable::Row> SummaryTable::changed_among(std::vector<Row> all,
                                                           const Outline& outline) const {
    std::erase_if(all, [&](const Row& row) {
        return places_.contains(row.id) &&
               find(row.id).second->basis == series_basis(outline, row.platform, row.revision);
    });
    return all;
}

std::vector<std::int64_t> SummaryTable::gone_from(const std::vector<Row>& all) const {
    std::unordered_set<std::int64_t> kept(all.size());
    for (const Row& row : all) {
        // An id can be used again.
        if (places_.contains(row.id)) {
            if (const auto [problem, series] = find(row.id);
                problem->text == row.problem && series->platform == row.platform) {
                kept.insert(row.id);
            }
        }
    }
    std::vector<std::int64_t> gone;
    for (const auto& [id, place] : places_) {
        if (!kept.contains(id)) {
            gone.push_back(id);
        }
    }
    return gone;
}

void SummaryTable::remove(std::int64_t id) {
    const Place place = places_.extract(id).mapped();
    ProblemPart& problem = problems_[place.problem];
    visited_ -= problem.series.extract(place.platform).mapped().visited;
    index_.set_outcome(place.problem, {place.platform});
    outdated_.erase(id);
    judged_.erase(id);
    // What is wrong in the problem is read again with any of its series.
    if (problem.series.empty()) {
        replace_wrong(problem.wrong, {});
        problem.kept.clear();
    } else {
        problem.series.begin()->second.summary.basis = 0;
        mark(problem.series.begin()->second);
    }
}

void SummaryTable::set_outline(std::shared_ptr<const Outline> outline) {
    const auto renamed = [&](const auto& entry) {
        const auto now = outline->platforms.find(entry.first);
        return now == outline->platforms.end() ||
               now->second.platform.name != entry.second.platform.name;
    };
    // A platform's id can be used again too.
    if (std::ranges::any_of(outline_->platforms, renamed)) {
        for (const auto& [id, place] : std::unordered_map(places_)) {
            if (renamed(*outline_->platforms.find(find(id).second->platform))) {
                remove(id);
            }
        }
    }
    outline_ = std::move(outline);
    index_.set_outline(outline_->index.file());
}

void SummaryTable::note_problem(const std::string& text) {
    if (problem_positions_.try_emplace(text, problems_.size()).second) {
        problems_.emplace_back(text);
        index_.add_problems({parse_problem(text)});
    }
}

void SummaryTable::note(const std::vector<Row>& rows) {
    std::vector<Problem> added;
    for (const Row& row : rows) {
        const auto [position, is_new] =
            problem_positions_.try_emplace(row.problem, problems_.size());
        if (is_new) {
            problems_.emplace_back(row.problem);
            added.push_back(parse_problem(row.problem));
        }
        const std::string& name = outline_->platforms.at(row.platform).platform.name;
        places_.try_emplace(row.id, position->second, name);
        SeriesPart& series = problems_[position->second].series[name];
        visited_ += row.visited - series.visited;
        series.id = row.id;
        series.platform = row.platform;
        series.revision = row.revision;
        series.visited = row.visited;
        series.basis = series_basis(*outline_, row.platform, row.revision);
        mark(series);
    }
    index_.add_problems(added);
}

void SummaryTable::mark(const SeriesPart& series) {
    if (series.is_current()) {
        outdated_.erase(series.id);
    } else {
        outdated_.insert(series.id);
    }
}

std::size_t SummaryTable::position_of(const std::string& settings) {
    if (const auto found = positions_.find(settings); found != positions_.end()) {
        return found->second;
    }
    const std::size_t position = index_.add_settings(decode<Settings>(settings));
    texts_.push_back(&positions_.emplace(settings, position).first->first);
    return position;
}

void SummaryTable::replace_wrong(WrongSettings& held, WrongSettings wrong) {
    for (const auto& one : wrong) {
        if (!held.contains(one) && ++wrong_counts_[one] == 1) {
            index_.set_wrong(one.first, position_of(one.second), true);
        }
    }
    for (const auto& one : held) {
        if (!wrong.contains(one) && --wrong_counts_[one] == 0) {
            wrong_counts_.erase(one);
            index_.set_wrong(one.first, position_of(one.second), false);
        }
    }
    held = std::move(wrong);
}

void SummaryTable::adopt(ProblemSummary summary) {
    const auto found = problem_positions_.find(summary.problem);
    if (found == problem_positions_.end()) {
        return;
    }
    ProblemPart& problem = problems_[found->second];
    std::vector<std::size_t> positions;
    positions.reserve(summary.settings.size());
    for (const std::string& settings : summary.settings) {
        positions.push_back(position_of(settings));
    }
    std::size_t adopted = 0;
    for (auto& [id, platform, own, ranked, efficiency] : summary.series) {
        const auto held = problem.series.find(platform);
        if (held == problem.series.end() || held->second.id != id ||
            held->second.summary.revision > own.revision) {
            continue;
        }
        for (std::size_t& position : ranked) {
            position = positions[position];
        }
        for (const std::string& settings : own.failed) {
            ranked.push_back(position_of(settings));
            efficiency.push_back(0);
        }
        judged_.erase(id);
        const Backend backend = outline_->platforms.at(held->second.platform).platform.backend;
        if (!own.failed.empty() &&
            space::has_equivalents(kernel_on(outline_->stored.kernel, backend))) {
            judged_[id] = 0;
        }
        index_.set_outcome(found->second,
                           {platform, own.measured_at, std::move(ranked), std::move(efficiency)});
        held->second.best = own.best.empty() ? std::nullopt : std::optional(position_of(own.best));
        held->second.summary = std::move(own);
        mark(held->second);
        ++adopted;
    }
    const bool is_whole = summary.basis != 0 && adopted == problem.series.size();
    problem.basis = is_whole ? summary.basis : 0;
    if (is_whole) {
        problem.kept = std::move(positions);
    } else {
        std::erase_if(positions, [&](std::size_t i) { return contains(problem.kept, i); });
        problem.kept.insert(problem.kept.end(), positions.begin(), positions.end());
    }
    if (summary.wrong_revision >= problem.wrong_revision) {
        problem.wrong_revision = summary.wrong_revision;
        replace_wrong(problem.wrong, std::move(summary.wrong));
    }
    extend_failures();
}

void SummaryTable::extend_failures() {
    const std::vector<Settings>& all = index_.file().settings;
    for (auto& [id, judged] : judged_) {
        if (judged == all.size()) {
            continue;
        }
        const Place& place = places_.at(id);
        const SeriesPart& series = *find(id).second;
        const ProblemOutcomes& problem = index_.file().problems[place.problem];
        const Platform& platform = outline_->platforms.at(series.platform).platform;
        const Kernel& kernel = kernel_on(outline_->stored.kernel, platform.backend);
        Outcome outcome = *lookup::outcome_on(platform.name, problem);
        for (; judged < all.size(); ++judged) {
            if (!contains(outcome.ranked, judged) &&
                space::in_space(kernel, problem.problem, all[judged]) &&
                contains(series.summary.failed,
                         encode(space::representative(kernel, problem.problem, platform,
                                                      all[judged])))) {
                outcome.ranked.push_back(judged);
                outcome.efficiency.push_back(0);
            }
        }
        index_.set_outcome(place.problem, std::move(outcome));
    }
}

} // namespace crosstune::queries
