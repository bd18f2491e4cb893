// A variant's output beside the answer, where comparing element by element is not all.
#pragma once

#include "agent/worker/answers/problem_data.hpp"
#include "tuner/statistics/default_answer.hpp"

#include <functional>

namespace crosstune::worker {

/// One array after a call. All three versions of it are dense.
struct Output {
    const Argument& argument;
    std::size_t position;
    std::int64_t elements;
    std::vector<std::byte> got;
    const std::byte* expected;
    /// What an in-out array held before the call.
    const std::byte* input;
    const arrays::Tolerance& tolerance;
};

/// A kernel's own `check`, for one argument.
using Check = std::function<bool(const void* got, const void* expected, std::int64_t elements)>;

/// What is wrong, or nothing. The check never sees poison, nor a NaN that the answer lacks: most
/// checks would pass those, since no comparison with a NaN holds.
std::optional<std::string> judge_by_check(Output output, const std::string& name,
                                          const Check& check);

/// Adds the elements that do not agree.
void add_difference(const Output& output, statistics::Difference& difference);

} // namespace crosstune::worker
