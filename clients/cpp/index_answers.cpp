#include "clients/cpp/index_answers.hpp"

#include <algorithm>

namespace crosstune::client {

IndexAnswers::IndexAnswers(std::shared_ptr<const lookup::SettingsIndex> index,
                           const lookup::Question& question, std::optional<std::int64_t> variant)
    : index_(std::move(index)), platform_(question.platform), look_up_(*index_, question),
      variant_(variant) {}

const Answer* IndexAnswers::answer(const Problem& sizes, AnswerPool& pool) {
    const bool is_whole =
        std::ranges::equal(sizes, index_->file().problem, {}, &Problem::value_type::first,
                           &Problem::value_type::first);
    const Problem completed = is_whole ? Problem{} : index_->whole_problem(sizes);
    const Problem& problem = is_whole ? sizes : completed;
    const std::optional<lookup::Pick> pick = look_up_.pick(problem);
    const auto make = [&] {
        Choice choice = pick ? look_up_.choice_of(*pick) : look_up_.choice(problem);
        choice.variant = variant_ ? variant_ : choice.variant;
        return pool.intern(choice, std::ranges::any_of(index_->spaces(),
                                                       &lookup::BackendSpace::has_launch_settings));
    };
    if (!pick || pick->found_default) {
        return make();
    }
    const Answer*& known = by_pick_[{pick->problem, pick->settings, pick->from, pick->match}];
    return known != nullptr ? known : known = make();
}

} // namespace crosstune::client
