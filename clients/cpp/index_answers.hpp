#pragma once

#include "clients/cpp/answer.hpp"
#include "tuner/lookup/look_up.hpp"

namespace crosstune::client {

/// One index's answers for one platform and set of variants. A new problem mostly comes to a pick
/// that an earlier one did, and then costs only the search for it.
class IndexAnswers {
public:
    /// If `variant` is set, the answers have that in place of their own. Throws InputError.
    IndexAnswers(std::shared_ptr<const lookup::SettingsIndex> index,
                 const lookup::Question& question, std::optional<std::int64_t> variant);

    [[nodiscard]] const PlatformDescription& platform() const { return platform_; }
    /// Throws InputError for a size that the kernel lacks.
    const Answer* answer(const Problem& sizes, AnswerPool& pool);

private:
    std::shared_ptr<const lookup::SettingsIndex> index_;
    PlatformDescription platform_;
    lookup::PlatformLookUp look_up_;
    std::optional<std::int64_t> variant_;
    std::map<std::tuple<const ProblemOutcomes*, const Settings*, const Outcome*, Match>,
             const Answer*>
        by_pick_;
};

} // namespace crosstune::client
