// Fits the tolerances that a kernel does not state to its data.
#pragma once

#include "agent/worker/answers/output.hpp"

namespace crosstune::worker {

class Tolerances {
public:
    /// All three must outlive it, and the data must hold the inputs and the answer.
    Tolerances(const Kernel& kernel, const Instance& instance, const ProblemData& data)
        : kernel_(kernel), instance_(instance), data_(data) {}

    /// From the size of the answer's values.
    [[nodiscard]] Comparison fitted(std::size_t output) const;
    /// Set if zeros would pass the `atol` that the kernel states.
    [[nodiscard]] std::optional<std::string> warning(std::size_t output) const;

    /// A value that is small because larger ones cancel has the rounding error of those. That shows
    /// in how far it moves when the inputs do. These are the shares by which to change them: 1 in
    /// 100,000, and if there are small floats, two steps of the coarsest.
    [[nodiscard]] std::vector<double> perturbations() const;
    /// Writes the floating inputs into `copy`, and changes those that the share is for by up to
    /// that. A negative share gives the opposite change, and 0 none.
    void perturb_inputs(const ProblemData& copy, double share) const;

    /// Takes the answers for both directions.
    void allow_for_cancellation(const Output& one_way, const Output& other_way, double share) const;
    /// A long sum has more rounding error than its value shows. `upward` is the answer as it comes
    /// out when every operation rounds up.
    void allow_for_rounding(const Output& upward) const;

private:
    [[nodiscard]] double typical_input() const;
    /// Of an input. One of whole numbers alone may hold indices, and is not perturbed.
    [[nodiscard]] bool has_fractions(std::size_t position) const;

    const Kernel& kernel_;
    const Instance& instance_;
    const ProblemData& data_;
};

/// `moved` is the answer for inputs that were changed by this share.
bool cancels(const Output& moved, double share);

/// Whether the answer must be made again to fit the tolerances of this array.
bool needs_probing(const Kernel& kernel, const Argument& array);

/// Whether an output that failed is near enough for its own rounding to be the cause.
bool may_be_own_rounding(const Output& output);
/// `upward` is what the same variant gives when every operation rounds up.
bool is_own_rounding(const Output& output, const Output& upward);

} // namespace crosstune::worker
