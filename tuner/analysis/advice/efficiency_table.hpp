#pragma once

#include "schema/reports/advice.hpp"

#include <functional>
#include <unordered_map>

namespace crosstune::analysis {

struct Observed {
    /// A share of the platform's best, at most 1; 0 if the settings fail there.
    double efficiency = 0;
    /// False if it rests on the search's samples, which were not interleaved with the best's.
    bool confirmed = true;
};

/// How all measured settings of one kernel and problem do on each of some platforms.
class EfficiencyTable {
public:
    /// What settings come to on the platform at a position. Nothing if they break a constraint
    /// there, which counts as a failure.
    using Carry = std::function<std::optional<Settings>(std::size_t platform, const Settings&)>;

    /// Without `carry`, settings mean the same everywhere.
    explicit EfficiencyTable(Carry carry = {}) : carry_(std::move(carry)) {}

    /// Returns its position.
    std::size_t add_platform(std::string name, Settings best);
    /// `settings` is as `encode` gives it, since tables can have millions of entries.
    void set(std::size_t platform, const std::string& settings, Observed observed);
    /// Call once all is set: gives each point the figure of the one that it runs as.
    void fill_equivalents();

    [[nodiscard]] const std::vector<std::string>& platforms() const { return platforms_; }
    [[nodiscard]] const Settings& best(std::size_t platform) const { return bests_[platform]; }
    [[nodiscard]] std::size_t points() const { return texts_.size(); }
    [[nodiscard]] Settings settings(std::size_t point) const;
    /// As `encode` gives them.
    [[nodiscard]] const std::string& text(std::size_t point) const { return *texts_[point]; }
    [[nodiscard]] std::optional<Observed> at(std::size_t platform, std::size_t point) const;

    [[nodiscard]] std::optional<Settings> carried(std::size_t platform,
                                                  const Settings& settings) const;
    [[nodiscard]] std::optional<Observed> find(std::size_t platform,
                                               const Settings& settings) const;

private:
    Carry carry_;
    std::vector<std::string> platforms_;
    std::vector<Settings> bests_;
    std::unordered_map<std::string, std::size_t> positions_;
    std::vector<const std::string*> texts_;
    /// By platform, then point. NaN is missing, and an unconfirmed figure is negated.
    std::vector<std::vector<double>> columns_;
};

/// Adds the measurement unless it is listed already, or the platform cannot take the settings.
void want(std::vector<Wanted>& missing, const EfficiencyTable& table, std::size_t platform,
          const Settings& settings);

} // namespace crosstune::analysis
