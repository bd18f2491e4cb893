#include "agent/worker/tolerances.hpp"

#include "tuner/random.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <span>

namespace crosstune {
namespace {

constexpr std::int64_t most_sampled = 1 << 16;
constexpr double perturbation = 1e-5;
/// However long a sum is.
constexpr double loosest_rtol = 1e-3;
/// The worst rounding error among millions of elements, over that which moves the stillest tenth.
constexpr double cancellation_margin = 8;

/// An evenly spread sample of the numbers that `value_at` gives, ascending. NaN is no number.
template <class ValueAt>
std::vector<double> sample_of(std::int64_t count, ValueAt value_at) {
    std::vector<double> sample;
    std::int64_t numbers = 0;
    for (std::int64_t i = 0; i < count; ++i) {
        numbers += std::isfinite(value_at(i)) ? 1 : 0;
    }
    // At random within each stretch, since a fixed step could see only one field of a structure.
    const std::int64_t step = numbers / most_sampled + 1;
    for (std::int64_t i = 0, seen = 0, next = 0; i < count; ++i) {
        if (const double value = value_at(i); std::isfinite(value) && seen++ == next) {
            sample.push_back(value);
            next = std::ssize(sample) * step + static_cast<std::int64_t>(random_at(1, i) % step);
        }
    }
    std::ranges::sort(sample);
    return sample;
}

double quantile(const std::vector<double>& sorted, double share) {
    return sorted.empty()
               ? 0
               : sorted[static_cast<std::size_t>(share * static_cast<double>(sorted.size() - 1))];
}

/// Of the elements that are not 0.
std::vector<double> magnitudes(ElementType type, const std::byte* dense, std::int64_t count) {
    return with_element_type(type, [&]<class T>(T) {
        return sample_of(count, [elements = reinterpret_cast<const T*>(dense)](std::int64_t i) {
            return elements[i] == 0 ? NAN : std::abs(static_cast<double>(elements[i]));
        });
    });
}

/// The median, unless a tenth or more are far smaller: large values must not hide small ones.
double typical(const std::vector<double>& sorted) {
    return std::min(quantile(sorted, 0.5), 10 * quantile(sorted, 0.1));
}

bool is_floating_input(const Argument& argument) {
    return !argument.value && is_input(argument.role) && is_floating(argument.type);
}

double unit_roundoff(ElementType type) { return type == ElementType::f32 ? 0x1p-24 : 0x1p-53; }

} // namespace

double Tolerances::terms_of(std::size_t output) const {
    std::int64_t largest = 1;
    for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
        if (is_input(kernel_.arguments[i].role)) {
            largest = std::max(largest, instance_.arguments[i].elements);
        }
    }
    const std::int64_t count = instance_.arguments[output].elements;
    return std::max(static_cast<double>(largest) / static_cast<double>(count), 1.0);
}

double Tolerances::typical_input() const {
    double largest = 0;
    for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
        if (const Argument& array = kernel_.arguments[i]; is_floating_input(array)) {
            largest = std::max(largest, typical(magnitudes(array.type, data_.input(i),
                                                           instance_.arguments[i].elements)));
        }
    }
    return largest;
}

Comparison Tolerances::fitted(std::size_t output) const {
    const Argument& array = kernel_.arguments[output];
    const std::int64_t count = instance_.arguments[output].elements;
    Comparison comparison{.tolerance = {array.rtol, array.atol}};
    if (!array.states_rtol) {
        // A plain sum of n terms is nearly always within this of the true one.
        const double of_sum = unit_roundoff(array.type) * std::sqrt(terms_of(output));
        comparison.tolerance.rtol = std::clamp(of_sum, array.rtol, loosest_rtol);
    }
    if (!array.states_atol) {
        const double scale = typical(magnitudes(array.type, data_.expected(output), count));
        // Some devices flush what is smaller to zero.
        const double least = array.type == ElementType::f32 ? std::numeric_limits<float>::min()
                                                            : std::numeric_limits<double>::min();
        comparison.tolerance.atol =
            std::max(array.atol * (scale > 0 ? scale : typical_input()), least);
    }
    with_element_type(array.type, [&]<class T>(T) {
        const std::span expected(reinterpret_cast<const T*>(data_.expected(output)), count);
        comparison.expects_nan = std::ranges::any_of(expected, [&](T value) {
            return std::isnan(value) && !same_bits(value, marker<T>(output, false));
        });
        if (array.role == Role::inout && !(array.states_rtol && array.states_atol)) {
            const T* input = reinterpret_cast<const T*>(data_.input(output));
            const auto changed = std::ranges::count_if(
                expected, [&](const T& value) { return value != input[&value - expected.data()]; });
            comparison.must_change = 2 * changed > count;
        }
    });
    return comparison;
}

std::optional<std::string> Tolerances::warning(std::size_t output) const {
    const Argument& array = kernel_.arguments[output];
    if (!array.states_atol || array.atol == 0 || !kernel_.check.empty()) {
        return std::nullopt;
    }
    double largest = 0;
    with_element_type(array.type, [&]<class T>(T) {
        const T* expected = reinterpret_cast<const T*>(data_.expected(output));
        for (std::int64_t i = 0; i < instance_.arguments[output].elements && largest <= array.atol;
             ++i) {
            largest = std::max(largest, std::abs(static_cast<double>(expected[i])));
        }
    });
    if (largest == 0 || largest > array.atol) {
        return std::nullopt;
    }
    return fmt::format(R"(the stated atol, {}, is more than any right value of "{}" ({:.2g} at )"
                       "most), so even zeros pass; without it, one is fitted to the data",
                       array.atol, array.name, largest);
}

bool Tolerances::has_fractions(std::size_t position) const {
    const Argument& array = kernel_.arguments[position];
    return is_floating_input(array) && with_element_type(array.type, [&]<class T>(T) {
               const std::span elements(reinterpret_cast<const T*>(data_.input(position)),
                                        instance_.arguments[position].elements);
               return std::ranges::any_of(elements, [](T value) {
                   // From here on, the type can hold no fraction.
                   const double coarse = std::ldexp(1, std::numeric_limits<T>::digits - 1);
                   const auto number = static_cast<double>(value);
                   return number != std::floor(number) || std::abs(number) >= coarse;
               });
           });
}

void Tolerances::perturb_inputs() const {
    for (std::size_t position = 0; position < kernel_.arguments.size(); ++position) {
        const Argument& array = kernel_.arguments[position];
        if (!has_fractions(position)) {
            continue;
        }
        const std::uint64_t seed = random_at(1, position);
        with_element_type(array.type, [&]<class T>(T) {
            T* elements = reinterpret_cast<T*>(data_.input(position));
            for (std::int64_t i = 0; i < instance_.arguments[position].elements; ++i) {
                const double unit = static_cast<double>(random_at(seed, i) >> 11) * 0x1p-53;
                elements[i] = static_cast<T>(static_cast<double>(elements[i]) *
                                             (1 + perturbation * (2 * unit - 1)));
            }
        });
    }
}

double Tolerances::atol_for_cancellation(std::size_t output, const std::byte* moved) const {
    const Argument& array = kernel_.arguments[output];
    const std::int64_t count = instance_.arguments[output].elements;
    const Tolerance before = data_.comparison(output).tolerance;
    // A sum of positive terms moves far less than its terms do, and a product of two twice as much.
    const double usual_move = (terms_of(output) > 2 ? 0.25 : 2) * perturbation;
    std::int64_t cancelling = 0;
    const std::vector<double> moves = with_element_type(array.type, [&]<class T>(T) {
        const T* from = reinterpret_cast<const T*>(data_.expected(output));
        const T* to = reinterpret_cast<const T*>(moved);
        const auto move_at = [&](std::int64_t i) {
            return from[i] == 0 && to[i] == 0
                       ? NAN
                       : std::abs(static_cast<double>(to[i]) - static_cast<double>(from[i]));
        };
        for (std::int64_t i = 0; i < count; ++i) {
            cancelling += move_at(i) > usual_move * std::abs(static_cast<double>(from[i])) ? 1 : 0;
        }
        return sample_of(count, move_at);
    });
    if (cancelling == 0) {
        return before.atol;
    }
    // The change of the inputs that the type's rounding may amount to.
    const double rounding =
        std::max(array.type == ElementType::f32 ? 1e-5 : 1e-11,
                 std::min(unit_roundoff(array.type) * std::sqrt(terms_of(output)), loosest_rtol));
    // An output that any change of the inputs scrambles must not get a tolerance that passes all.
    const double most = perturbation * typical_input() * std::sqrt(terms_of(output));
    const double typical_move = std::min(quantile(moves, 0.1), most);
    return std::max(before.atol, cancellation_margin * typical_move * rounding / perturbation);
}

bool needs_perturbed_run(const Kernel& kernel) {
    const auto is_fitted = [](const Argument& one) {
        return is_output(one.role) && !one.states_atol;
    };
    return kernel.answer != Answer::files && kernel.check.empty() &&
           std::ranges::any_of(kernel.arguments, is_fitted) &&
           std::ranges::any_of(kernel.arguments, is_floating_input);
}

} // namespace crosstune
