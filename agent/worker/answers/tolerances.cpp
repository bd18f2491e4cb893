#include "agent/worker/answers/tolerances.hpp"

#include "agent/arrays/magnitudes.hpp"
#include "system/random.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <span>

namespace crosstune::worker {
namespace {

constexpr double fine_perturbation = 1e-5;
/// A product of two inputs moves twice as much as they do, with no cancellation.
constexpr double usual_growth = 3;
/// However long a sum is.
constexpr double loosest_rtol = 1e-3;

bool is_floating_input(const Argument& argument) {
    return !argument.value && is_input(argument.role) && is_floating(argument.type);
}

double unit_roundoff(ElementType type) { return std::ldexp(1, -traits_of(type).fraction_bits - 1); }

/// The change of the inputs that the type's rounding may amount to, generously. Small floats are
/// mostly summed in a wider type, and fp8 always is.
double input_error(ElementType type) {
    return is_small_float(type)
               ? 20 * unit_roundoff(element_bytes(type) == 1 ? ElementType::f16 : type)
               : traits_of(type).rtol;
}

/// Some devices flush what is smaller to zero. None does that to the small floats.
double least_value(ElementType type) {
    return with_element_type(type, []<class T>(T) -> double {
        if constexpr (SmallFloat<T>) {
            return with_bits<T>(1);
        } else {
            return static_cast<double>(std::numeric_limits<T>::min());
        }
    });
}

/// Calls `visit` with each element of the answer, and the same of two outputs.
template <class Visit>
void each_element(const Output& first, const Output& second, Visit visit) {
    with_element_type(first.argument.type, [&]<class T>(T) {
        const T* expected = reinterpret_cast<const T*>(first.expected);
        const T* one = reinterpret_cast<const T*>(first.got.data());
        const T* other = reinterpret_cast<const T*>(second.got.data());
        for (std::int64_t i = 0; i < first.elements; ++i) {
            visit(expected[i], one[i], other[i]);
        }
    });
}

/// 0 unless both are numbers.
double distance(double a, double b) { return std::isfinite(a - b) ? std::abs(a - b) : 0; }

/// About five standard deviations of a value's rounding error. When n roundings all go one way they
/// move it by `spread`, and when they go either way, by that over the root of n.
double rounding_error(ElementType type, const arrays::Tolerance& tolerance, double expected,
                      double spread) {
    const double size =
        std::max(std::abs(expected), tolerance.atol_at(expected) / input_error(type));
    return 2 * std::sqrt(unit_roundoff(type)) * std::sqrt(size) *
           std::sqrt(std::min(spread, size / 4));
}

/// `extra` gives what each element is allowed beyond its tolerance.
template <class Extra>
bool all_agree(const Output& output, const Output& other, Extra extra) {
    bool all = true;
    each_element(output, other, [&]<class T>(T expected, T got, T beside) {
        const auto number = [](T value) { return static_cast<double>(value); };
        all = all && (arrays::agrees(got, expected, arrays::marker<T>(output.position, false),
                                     output.tolerance) ||
                      std::abs(number(got) - number(expected)) <=
                          output.tolerance.around(number(expected)) +
                              extra(number(expected), distance(number(got), number(beside))));
    });
    return all;
}

} // namespace

std::vector<double> Tolerances::perturbations() const {
    std::vector<double> shares{fine_perturbation};
    for (const Argument& array : kernel_.arguments) {
        if (is_floating_input(array) && is_small_float(array.type)) {
            shares = {fine_perturbation, std::max(shares.back(), 4 * unit_roundoff(array.type))};
        }
    }
    return shares;
}

double Tolerances::typical_input() const {
    double largest = 0;
    for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
        if (const Argument& array = kernel_.arguments[i]; is_floating_input(array)) {
            const arrays::Magnitudes sizes(array.type, data_.input(i),
                                           instance_.arguments[i].elements);
            largest = std::max(largest, sizes.quantile(0.5));
        }
    }
    return largest;
}

Comparison Tolerances::fitted(std::size_t output) const {
    const Argument& array = kernel_.arguments[output];
    const std::int64_t count = instance_.arguments[output].elements;
    Comparison comparison{.tolerance = {array.rtol}};
    comparison.tolerance.atol.fill(array.atol);
    if (!array.states_atol) {
        const double input = typical_input();
        const double least = is_floating(array.type) ? least_value(array.type) : 0;
        // Values that grow far beyond the inputs must not hide the small ones.
        std::ranges::transform(
            arrays::Magnitudes(array.type, data_.expected(output), count).scales(),
            comparison.tolerance.atol.begin(), [&](double scale) {
                return std::max(
                    array.atol * std::min(scale > 0 ? scale : input, std::max(input, 1.0)), least);
            });
    }
    with_element_type(array.type, [&]<class T>(T) {
        const std::span expected(reinterpret_cast<const T*>(data_.expected(output)), count);
        comparison.expects_nan = std::ranges::any_of(expected, [&](T value) {
            return std::isnan(value) && !arrays::same_bits(value, arrays::marker<T>(output, false));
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
               // From here on, the type can hold no fraction.
               const double coarse = std::ldexp(1, traits_of(array.type).fraction_bits);
               return std::ranges::any_of(elements, [coarse](T value) {
                   const auto number = static_cast<double>(value);
                   return number != std::floor(number) || std::abs(number) >= coarse;
               });
           });
}

void Tolerances::perturb_inputs(const ProblemData& copy, double share) const {
    for (std::size_t position = 0; position < kernel_.arguments.size(); ++position) {
        if (!has_fractions(position)) {
            continue;
        }
        const std::uint64_t seed = random_at(1, position);
        const bool is_small = is_small_float(kernel_.arguments[position].type);
        const double change = is_small == (std::abs(share) > fine_perturbation) ? share : 0;
        with_element_type(kernel_.arguments[position].type, [&]<class T>(T) {
            const T* from = reinterpret_cast<const T*>(data_.input(position));
            T* to = reinterpret_cast<T*>(copy.input(position));
            for (std::int64_t i = 0; i < instance_.arguments[position].elements; ++i) {
                const double unit = static_cast<double>(random_at(seed, i) >> 11) * 0x1p-53;
                to[i] =
                    static_cast<T>(static_cast<double>(from[i]) * (1 + change * (2 * unit - 1)));
            }
        });
    }
    copy.interleave_inputs();
}

bool cancels(const Output& moved, double share) {
    const double usual_move = usual_growth * share;
    bool any = false;
    each_element(moved, moved, [&](auto expected, auto got, auto /*same*/) {
        const auto value = static_cast<double>(expected);
        any = any || distance(static_cast<double>(got), value) > usual_move * std::abs(value);
    });
    return any;
}

void Tolerances::allow_for_cancellation(const Output& one_way, const Output& other_way,
                                        double share) const {
    arrays::ByBinade moves{};
    const double usual_move = usual_growth * share;
    each_element(one_way, other_way, [&](auto expected, auto one, auto other) {
        const auto value = static_cast<double>(expected);
        // What jumps, as at a threshold, does so in one direction only.
        const double move = std::min(distance(static_cast<double>(one), value),
                                     distance(static_cast<double>(other), value));
        if (move > usual_move * std::abs(value)) {
            moves[arrays::binade_of(value)] = std::max(moves[arrays::binade_of(value)], move);
        }
    });
    const Argument& array = one_way.argument;
    const arrays::Magnitudes sizes(array.type, one_way.expected, one_way.elements);
    const arrays::ByBinade pooled = sizes.pooled(moves);
    const arrays::ByBinade scales = sizes.scales();
    // Zeros must not pass, unless the whole answer is no more than rounding error.
    const double largest = sizes.quantile(1);
    const double most = largest == 0
                            ? HUGE_VAL
                            : std::max(largest / 16, array.atol * std::min(typical_input(), 1.0));
    // What is worked out from wide inputs is rounded to a small float only at the end.
    const double error = input_error(
        is_small_float(array.type) && share == fine_perturbation ? ElementType::f32 : array.type);
    arrays::ByBinade& atol = data_.comparison(one_way.position).tolerance.atol;
    for (std::size_t binade = 0; binade < arrays::binades; ++binade) {
        const double generous = pooled[binade] * error / share;
        // Where that is much beside the values, a tenth of it must do: about 16 roundings.
        const double needed = std::clamp(1e-4 * scales[binade], generous / 10, generous);
        atol[binade] = std::max(atol[binade], std::min(needed, most));
    }
}

void Tolerances::allow_for_rounding(const Output& upward) const {
    arrays::Tolerance& tolerance = data_.comparison(upward.position).tolerance;
    const ElementType type = upward.argument.type;
    const arrays::Magnitudes sizes(type, upward.expected, upward.elements);
    const double most_by_chance = input_error(type) * sizes.quantile(1);
    arrays::ByBinade errors{};
    each_element(upward, upward, [&](auto expected, auto got, auto /*same*/) {
        const auto value = static_cast<double>(expected);
        if (const double spread = distance(static_cast<double>(got), value);
            2 * spread > tolerance.around(value)) {
            // A few roundings of terms that cancel can all go one way by chance.
            const std::size_t binade = arrays::binade_of(value);
            errors[binade] =
                std::max({errors[binade], rounding_error(type, tolerance, value, spread),
                          std::min(2 * spread, most_by_chance)});
        }
    });
    errors = sizes.pooled(errors);
    std::ranges::transform(tolerance.atol, errors, tolerance.atol.begin(), std::ranges::max);
}

bool needs_probing(const Kernel& kernel, const Argument& array) {
    return computes_answer(kernel) && kernel.check.empty() && is_output(array.role) &&
           !array.states_atol;
}

bool may_be_own_rounding(const Output& output) {
    return is_floating(output.argument.type) && !is_small_float(output.argument.type) &&
           !output.argument.states_rtol &&
           all_agree(output, output, [](double expected, double /*spread*/) {
               return loosest_rtol * std::abs(expected);
           });
}

bool is_own_rounding(const Output& output, const Output& upward) {
    return all_agree(output, upward, [&output](double expected, double spread) {
        return rounding_error(output.argument.type, output.tolerance, expected, spread);
    });
}

} // namespace crosstune::worker
