#include "tuner/search/features.hpp"

#include "tuner/expression/numeric.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace crosstune::search {
namespace {

/// How much each kind of coordinate is expected to matter, beside the order of a parameter's
/// values.
constexpr double category_weight = 0.6;
constexpr double identity_weight = 0.06;
constexpr double oddness_weight = 0.4;
constexpr double product_weight = 0.9;
/// For all parameters together: two random points are about as alike in a space of many as of few.
constexpr double total_weight = 1.8;
constexpr double weight_spread = 0.8;

/// A number below this is more often a count, such as of unrolled steps, than a size to be aligned.
constexpr double least_size = 8;
constexpr float oddness_of_count = 0.25F;

/// Empty unless all values are numbers.
std::vector<double> numbers_of(const Parameter& parameter) {
    std::vector<double> numbers;
    for (const Value& value : parameter.values) {
        if (std::isnan(numbers.emplace_back(expression::numeric_value(value)))) {
            return {};
        }
    }
    return numbers;
}

/// From 0 for the least to 1 for the greatest: by rank, and for sizes half by logarithm.
std::vector<float> order_of(const std::vector<double>& numbers) {
    std::vector<double> sorted = numbers;
    std::ranges::sort(sorted);
    const double least = sorted.front();
    const double most = sorted.back();
    std::vector<float> places;
    for (const double number : numbers) {
        const auto below = std::ranges::lower_bound(sorted, number) - sorted.begin();
        const double rank = static_cast<double>(below) / static_cast<double>(sorted.size() - 1);
        const double size =
            least > 0 && most > least ? std::log(number / least) / std::log(most / least) : rank;
        places.push_back(static_cast<float>((rank + size) / 2));
    }
    return places;
}

/// 1 for each that is not a power of two. Empty unless there are both kinds.
std::vector<float> oddness_of(const std::vector<double>& numbers) {
    std::vector<float> odd;
    for (const double number : numbers) {
        int exponent = 0;
        odd.push_back(number == 0 || std::frexp(number, &exponent) == 0.5 ? 0 : 1);
    }
    return contains(odd, 0.0F) && contains(odd, 1.0F) ? odd : std::vector<float>{};
}

/// The name with a `*` for its letter at `at`, if that letter could name an axis.
std::string without_axis(const std::string& name, std::size_t at) {
    std::string pattern = lower_case(name);
    for (const std::string_view axes : {"xyz", "mn", "ij", "012"}) {
        if (contains(axes, pattern[at])) {
            return pattern.replace(at, 1, "*" + std::string(axes));
        }
    }
    return "";
}

} // namespace

Features::Features(const std::vector<Parameter>& parameters) {
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (parameters[i].values.size() > 1) {
            add_parameter(i, parameters[i]);
        }
    }
    add_products(parameters);
    const auto varying = static_cast<double>(std::ranges::count_if(
        parameters, [](const Parameter& parameter) { return parameter.values.size() > 1; }));
    for (Prior& weight : weights_) {
        weight.mean += std::log(total_weight / varying);
    }
}

void Features::add(std::vector<Term> terms, double weight) {
    coordinates_.push_back(std::move(terms));
    weights_.push_back({std::log(weight), weight_spread});
}

void Features::add_parameter(std::size_t position, const Parameter& parameter) {
    std::vector<float> identities(parameter.values.size());
    std::iota(identities.begin(), identities.end(), 0.0F);
    const std::vector<double> numbers = numbers_of(parameter);
    if (numbers.size() <= 2) {
        add({{position, identities}}, category_weight);
        return;
    }
    add({{position, identities}}, identity_weight);
    std::vector<float> places = order_of(numbers);
    add({{position, places}}, 1);
    std::ranges::for_each(places, [](float& place) { place = 2 * place - 1; });
    slopes_.push_back({position, places});
    if (std::vector<float> odd = oddness_of(numbers); !odd.empty()) {
        add({{position, odd}}, oddness_weight);
        for (std::size_t i = 0; i < odd.size(); ++i) {
            odd[i] *= std::abs(numbers[i]) < least_size ? oddness_of_count : 1;
        }
        odd_.push_back({position, odd});
    }
}

void Features::add_products(const std::vector<Parameter>& parameters) {
    std::map<std::string, std::vector<Term>> shapes;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const std::vector<double> numbers = numbers_of(parameters[i]);
        if (numbers.size() < 2 || std::ranges::min(numbers) <= 0) {
            continue;
        }
        Term logarithms{i, {}};
        for (const double number : numbers) {
            logarithms.amounts.push_back(static_cast<float>(std::log(number)));
        }
        for (std::size_t at = 0; at < parameters[i].name.size(); ++at) {
            shapes[without_axis(parameters[i].name, at)].push_back(logarithms);
        }
    }
    shapes.erase("");
    for (auto& [pattern, axes] : shapes) {
        float range = 0;
        for (const Term& axis : axes) {
            range += std::ranges::max(axis.amounts) - std::ranges::min(axis.amounts);
        }
        if (axes.size() < 2 || range == 0) {
            continue;
        }
        for (Term& axis : axes) {
            std::ranges::for_each(axis.amounts, [range](float& amount) { amount /= range; });
        }
        add(axes, product_weight);
    }
}

std::vector<Prior> Features::trends(double slopes) const {
    std::vector<Prior> priors{Prior{std::log(0.5), 0.1}, about(0.05)};
    for (std::size_t i = 0; i < slopes_.size(); ++i) {
        priors.push_back(about(slopes / static_cast<double>(slopes_.size())));
    }
    return priors;
}

void Features::append(const space::Point& point, Sites& sites) const {
    for (const std::vector<Term>& terms : coordinates_) {
        float sum = 0;
        for (const Term& term : terms) {
            sum += term.amounts[point[term.parameter]];
        }
        sites.push_back(sum);
    }
    sites.insert(sites.end(), {1, oddness(point)});
    for (const Term& slope : slopes_) {
        sites.push_back(slope.amounts[point[slope.parameter]]);
    }
}

float Features::oddness(const space::Point& point) const {
    float count = 0;
    for (const Term& term : odd_) {
        count += term.amounts[point[term.parameter]];
    }
    return count;
}

float Features::extremity(const space::Point& point) const {
    float sum = 0;
    for (const Term& slope : slopes_) {
        const float place = slope.amounts[point[slope.parameter]];
        sum += place * place;
    }
    return sum;
}

} // namespace crosstune::search
