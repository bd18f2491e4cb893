#pragma once

#include "tuner/lookup/steps.hpp"

namespace crosstune::lookup {

/// Works out `losses` and `trusted`. Each platform's results are left out in turn, each step
/// answers without them, and they then judge the answer. One that they did not measure is no trial.
/// Of very many results, a sample is left out.
class Trials {
public:
    /// The index may change between the calls, and must outlive them.
    explicit Trials(const SettingsIndex& settings_index);

    /// Returns false if none was left to run.
    bool run_next();
    /// Without ranges.
    [[nodiscard]] Estimates estimates() const;

private:
    void leave_out(const Problem& problem, const Outcome& outcome);

    const SettingsIndex& index_;
    /// Each is a problem's position and a platform.
    std::vector<std::pair<std::size_t, std::string>> left_;
    std::map<std::string, Asker> askers_;
    std::size_t settings_asked_ = 0;
    std::map<std::string, std::vector<double>> by_step_;
    std::map<std::string, std::vector<double>> gains_by_similarity_;
};

} // namespace crosstune::lookup
