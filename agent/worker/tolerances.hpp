// Fits the tolerances that a kernel does not state to its data.
#pragma once

#include "agent/worker/problem_data.hpp"

namespace crosstune {

class Tolerances {
public:
    /// All three must outlive it, and the data must hold the inputs and the answer.
    Tolerances(const Kernel& kernel, const Instance& instance, const ProblemData& data)
        : kernel_(kernel), instance_(instance), data_(data) {}

    /// From the size of the answer's values, and the number of inputs that make each.
    [[nodiscard]] Comparison fitted(std::size_t output) const;
    /// Set if zeros would pass the `atol` that the kernel states.
    [[nodiscard]] std::optional<std::string> warning(std::size_t output) const;

    /// A value that is small because larger ones cancel has the rounding error of those. That shows
    /// in how far it moves when the inputs do. This changes the floating inputs by 1 in 100,000.
    void perturb_inputs() const;
    /// `moved` is the dense answer for those inputs. At least the `atol` that `fitted` gave.
    [[nodiscard]] double atol_for_cancellation(std::size_t output, const std::byte* moved) const;

private:
    [[nodiscard]] double terms_of(std::size_t output) const;
    [[nodiscard]] double typical_input() const;
    /// Of an input. One of whole numbers alone may hold indices, and is not perturbed.
    [[nodiscard]] bool has_fractions(std::size_t position) const;

    const Kernel& kernel_;
    const Instance& instance_;
    const ProblemData& data_;
};

/// Whether `atol_for_cancellation` can tell anything about any of its outputs.
bool needs_perturbed_run(const Kernel& kernel);

} // namespace crosstune
