// The summaries of a kernel's version, held as one settings index.
#pragma once

#include "server/queries/settings_files/outline.hpp"
#include "server/queries/settings_files/problem_summary.hpp"

#include <unordered_map>

namespace crosstune::queries {

/// What the summary of a platform's series must have at that revision.
std::int64_t series_basis(const Outline& outline, std::int64_t platform, std::int64_t revision);

/// It reads no database and takes no lock; `KernelSummary` does both for it.
class SummaryTable {
public:
    /// A series as the database has it.
    struct Row {
        std::int64_t id = 0;
        std::string problem;
        std::int64_t platform = 0;
        std::int64_t revision = 0;
        std::int64_t visited = 0;
    };

    struct SeriesPart {
        std::int64_t id = 0;
        std::int64_t platform = 0;
        std::int64_t revision = 0;
        std::int64_t visited = 0;
        /// What its summary must have.
        std::int64_t basis = 0;
        SeriesSummary summary;
        /// The position of its best.
        std::optional<std::size_t> best;

        [[nodiscard]] bool is_current() const { return summary.basis == basis; }
    };

    struct ProblemPart {
        std::string text;
        std::int64_t basis = 0;
        /// By platform.
        std::map<std::string, SeriesPart> series;
        /// Positions, in the order in which a file lists them.
        std::vector<std::size_t> kept;
        WrongSettings wrong;
        std::int64_t wrong_revision = 0;
    };

    explicit SummaryTable(std::shared_ptr<const Outline> outline);

    [[nodiscard]] const std::shared_ptr<const Outline>& outline() const { return outline_; }
    /// Its settings include some that no problem keeps any longer.
    [[nodiscard]] const lookup::SettingsIndex& index() const { return index_; }
    /// One for each of the index's problems.
    [[nodiscard]] const std::vector<ProblemPart>& problems() const { return problems_; }
    /// Null if it has none.
    [[nodiscard]] const SeriesPart* find(const std::string& problem,
                                         const std::string& platform) const;
    /// The problem and the part of a series that it has.
    [[nodiscard]] std::pair<const ProblemPart*, const SeriesPart*> find(std::int64_t id) const;
    [[nodiscard]] const std::string& text_at(std::size_t position) const {
        return *texts_[position];
    }
    /// The series whose summaries are not current.
    [[nodiscard]] const std::set<std::int64_t>& outdated() const { return outdated_; }
    [[nodiscard]] std::size_t series_count() const { return places_.size(); }
    /// Over all the series.
    [[nodiscard]] std::int64_t visited() const { return visited_; }
    [[nodiscard]] WrongSettings wrong() const;

    /// Those of all the rows that `note` would change anything for.
    [[nodiscard]] std::vector<Row> changed_among(std::vector<Row> all,
                                                 const Outline& outline) const;
    /// The series that it has and the rows lack.
    [[nodiscard]] std::vector<std::int64_t> gone_from(const std::vector<Row>& all) const;

    void remove(std::int64_t id);
    void set_outline(std::shared_ptr<const Outline> outline);
    void note(const std::vector<Row>& rows);
    /// A problem with no series, which a file for that problem lists all the same.
    void note_problem(const std::string& text);
    /// Leaves out the series of which it has a later summary.
    void adopt(ProblemSummary summary);
    /// For results beyond its scope.
    void set_other_wrong(WrongSettings wrong) { replace_wrong(other_wrong_, std::move(wrong)); }
    void set_estimates(lookup::Estimates estimates) { index_.set_estimates(std::move(estimates)); }

private:
    struct Place {
        std::size_t problem = 0;
        std::string platform;
    };

    std::size_t position_of(const std::string& settings);
    void replace_wrong(WrongSettings& held, WrongSettings wrong);
    void mark(const SeriesPart& series);
    /// Gives each series that has no best the settings that come to one that failed there.
    void extend_failures();

    std::shared_ptr<const Outline> outline_;
    lookup::SettingsIndex index_;
    std::vector<ProblemPart> problems_;
    std::unordered_map<std::string, std::size_t> problem_positions_;
    std::unordered_map<std::int64_t, Place> places_;
    std::unordered_map<std::string, std::size_t> positions_;
    std::vector<const std::string*> texts_;
    std::set<std::int64_t> outdated_;
    std::int64_t visited_ = 0;
    /// How many problems have each.
    std::map<WrongSettings::value_type, std::int64_t> wrong_counts_;
    WrongSettings other_wrong_;
    /// For `extend_failures`: by series, how many of the index's settings it has judged.
    std::map<std::int64_t, std::size_t> judged_;
};

} // namespace crosstune::queries
