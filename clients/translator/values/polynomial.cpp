#include "clients/translator/values/polynomial.hpp"

#include <algorithm>
#include <iterator>

namespace crosstune::translator {

Polynomial::Polynomial(long constant) { add({}, constant); }

Polynomial Polynomial::of_symbol(int symbol) {
    Polynomial result;
    result.add({symbol}, 1);
    return result;
}

void Polynomial::add(const Term& term, long coefficient) {
    constexpr std::size_t most_terms = 64;
    long& sum = terms_[term];
    valid_ = !__builtin_add_overflow(sum, coefficient, &sum) && valid_;
    if (sum == 0 || terms_.size() > most_terms) {
        valid_ = valid_ && sum == 0;
        terms_.erase(term);
    }
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
    a.valid_ = a.valid_ && b.valid_;
    for (const auto& [term, coefficient] : b.terms_) {
        a.add(term, coefficient);
    }
    return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
    Polynomial product;
    product.valid_ = a.valid_ && b.valid_;
    for (const auto& [left, x] : a.terms_) {
        for (const auto& [right, y] : b.terms_) {
            Polynomial::Term term;
            std::ranges::merge(left, right, std::back_inserter(term));
            long coefficient = 0;
            product.valid_ = !__builtin_mul_overflow(x, y, &coefficient) && product.valid_;
            product.add(term, coefficient);
        }
    }
    return product;
}

std::optional<long> Polynomial::constant() const {
    if (!valid_ || !symbols().empty()) {
        return std::nullopt;
    }
    return terms_.empty() ? 0 : terms_.begin()->second;
}

std::set<int> Polynomial::symbols() const {
    std::set<int> found;
    for (const auto& [term, coefficient] : terms_) {
        found.insert(term.begin(), term.end());
    }
    return found;
}

std::optional<Polynomial> Polynomial::slope(int symbol) const {
    Polynomial result;
    result.valid_ = valid_;
    for (const auto& [term, coefficient] : terms_) {
        Term rest = term;
        const std::size_t power = std::erase(rest, symbol);
        if (power > 1) {
            return std::nullopt;
        }
        result.add(rest, power == 1 ? coefficient : 0);
    }
    return result;
}

Polynomial Polynomial::with(int symbol, const Polynomial& value) const {
    Polynomial result;
    result.valid_ = valid_;
    for (const auto& [term, coefficient] : terms_) {
        Polynomial product = coefficient;
        for (const int factor : term) {
            product = product * (factor == symbol ? value : of_symbol(factor));
        }
        result = result + product;
    }
    return result;
}

int Polynomial::likely_sign() const {
    const auto longest =
        std::ranges::max_element(terms_, {}, [](const auto& each) { return each.first.size(); });
    return longest == terms_.end() ? 0 : longest->second > 0 ? 1 : -1;
}

} // namespace crosstune::translator
