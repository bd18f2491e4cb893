#include "agent/worker/answers/output.hpp"

#include "system/random.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace crosstune::worker {
namespace {

constexpr std::size_t difference_sums = 64;
/// As a sum or a count is that lacks a few terms.
constexpr double close_integers = 1e-3;

template <class T>
class CheckedOutput {
public:
    explicit CheckedOutput(Output& output)
        : output_(output), poison_(arrays::marker<T>(output.position, false)),
          got_(reinterpret_cast<T*>(output.got.data()), output.elements),
          expected_(reinterpret_cast<const T*>(output.expected), output.elements) {}

    std::optional<std::string> judge(const std::string& name, const Check& check) {
        if (auto fault = plain_fault()) {
            return fault;
        }
        const auto has_gaps = [this](std::span<const T> values) {
            return std::ranges::any_of(values, [this](T value) { return is_unwritten(value); });
        };
        // Zeros leave a sum as it is, and a repeated value a minimum or a maximum.
        const bool passes = has_gaps(got_) || has_gaps(expected_)
                                ? passes_filled(check, false) || passes_filled(check, true)
                                : check(got_.data(), expected_.data(), output_.elements);
        return passes ? std::nullopt
                      : std::optional(fmt::format("{} refused {}", name, output_.argument.name));
    }

private:
    /// Small integers take the poison's value too often for it to say that.
    [[nodiscard]] bool is_unwritten(T value) const {
        return (sizeof(T) >= 4 || Floating<T>) && output_.argument.role == Role::out &&
               arrays::same_bits(value, poison_);
    }

    [[nodiscard]] std::optional<std::string> plain_fault() const {
        const std::string& name = output_.argument.name;
        std::int64_t left_out = 0;
        bool differs = false;
        for (std::size_t i = 0; i < got_.size(); ++i) {
            if (is_unwritten(got_[i])) {
                left_out += is_unwritten(expected_[i]) ? 0 : 1;
            } else if (std::isnan(got_[i]) &&
                       (!std::isnan(expected_[i]) || is_unwritten(expected_[i]))) {
                return fmt::format("element {} of {} is NaN", i, name);
            } else {
                differs =
                    differs || !arrays::agrees(got_[i], expected_[i], poison_, output_.tolerance);
            }
        }
        // Fewer partial results are other values. The same values with some missing are a fault.
        if (left_out > 0 && !differs && !leaves_out_only_trailing_zeros()) {
            return fmt::format("{} is not written in {} of its elements", name, left_out);
        }
        return std::nullopt;
    }

    /// As when the answer has partial results from groups that had no work.
    [[nodiscard]] bool leaves_out_only_trailing_zeros() const {
        const auto first = std::ranges::find_if(got_, [this](T one) { return is_unwritten(one); });
        const auto written = first - got_.begin();
        return written > 0 && 2 * written <= std::ssize(got_) &&
               std::all_of(first, got_.end(), [this](T one) { return is_unwritten(one); }) &&
               std::all_of(expected_.begin() + written, expected_.end(),
                           [this](T one) { return one == 0 || is_unwritten(one); });
    }

    [[nodiscard]] std::vector<T> filled(std::span<const T> values, bool repeats) const {
        const auto unwritten = [this](T value) { return is_unwritten(value); };
        const auto written = std::ranges::find_if_not(values, unwritten);
        std::vector<T> copy(values.begin(), values.end());
        std::ranges::replace_if(copy, unwritten,
                                repeats && written != values.end() ? *written : T{});
        return copy;
    }

    [[nodiscard]] bool passes_filled(const Check& check, bool repeats) const {
        std::size_t count = got_.size();
        while (output_.argument.shape.size() == 1 && count > 1 && is_unwritten(got_[count - 1]) &&
               is_unwritten(expected_[count - 1])) {
            --count;
        }
        return check(filled(got_, repeats).data(), filled(expected_, repeats).data(),
                     static_cast<std::int64_t>(count));
    }

    const Output& output_;
    T poison_;
    std::span<T> got_;
    std::span<const T> expected_;
};

template <class T>
void add_elements(const Output& output, statistics::Difference& difference) {
    const T* got = reinterpret_cast<const T*>(output.got.data());
    const T* expected = reinterpret_cast<const T*>(output.expected);
    const T poison = arrays::marker<T>(output.position, false);
    const auto is_as_before = [&](const T* values, std::int64_t i) {
        return arrays::same_bits(values[i], output.argument.role == Role::inout
                                                ? reinterpret_cast<const T*>(output.input)[i]
                                                : poison);
    };
    const auto number = [](T value) {
        return std::isfinite(static_cast<double>(value)) ? static_cast<double>(value) : 0;
    };
    double largest = 0;
    for (std::int64_t i = 0; i < output.elements; ++i) {
        largest = std::max(largest, std::abs(number(expected[i])));
    }
    std::int64_t differing = 0;
    std::int64_t zeros = 0;
    double needed = 0;
    for (std::int64_t i = 0; i < output.elements; ++i) {
        if (arrays::agrees(got[i], expected[i], poison, output.tolerance)) {
            continue;
        }
        ++differing;
        zeros += got[i] == 0 && !is_as_before(expected, i) ? 1 : 0;
        const double apart = number(got[i]) - number(expected[i]);
        if (is_as_before(got, i) || !std::isfinite(static_cast<double>(got[i]))) {
            difference.is_incomplete = true;
        } else if (is_as_before(expected, i)) {
            ++difference.added;
        } else {
            ++difference.other_values;
            needed = std::max(needed, std::min(std::abs(apart / number(expected[i])), 1e9));
        }
        const std::uint64_t bits = random_at(output.position, i);
        difference.sums[bits % difference_sums] +=
            std::clamp((bits >> 63 == 0 ? apart : -apart) / (largest > 0 ? largest : 1), -1e9, 1e9);
    }
    if (differing == 0) {
        return;
    }
    const bool is_first = difference.array.empty();
    difference.array = is_first ? output.argument.name : difference.array;
    difference.is_incomplete = difference.is_incomplete || zeros == differing;
    // Integers do not round, so no tolerance is suggested for them.
    constexpr bool rounds = Floating<T>;
    difference.rtol_needed = std::max(difference.rtol_needed, needed > 0 && !rounds ? 1 : needed);
    difference.is_close =
        (is_first || difference.is_close) && needed > 0 &&
        (rounds ? !output.argument.states_rtol &&
                      needed <= statistics::rounding_margin * output.tolerance.rtol
                : needed <= close_integers);
}

} // namespace

std::optional<std::string> judge_by_check(Output output, const std::string& name,
                                          const Check& check) {
    return with_element_type(output.argument.type, [&]<class T>(T) {
        return CheckedOutput<T>(output).judge(name, check);
    });
}

void add_difference(const Output& output, statistics::Difference& difference) {
    difference.sums.resize(difference_sums);
    with_element_type(output.argument.type,
                      [&]<class T>(T) { add_elements<T>(output, difference); });
}

} // namespace crosstune::worker
