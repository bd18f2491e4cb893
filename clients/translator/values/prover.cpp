#include "clients/translator/values/prover.hpp"

#include <algorithm>

namespace crosstune::translator {

Polynomial Prover::add(Symbol symbol) {
    symbol.age = ++clock_;
    symbols_.push_back(std::move(symbol));
    return Polynomial::of_symbol(static_cast<int>(symbols_.size()) - 1);
}

Polynomial Prover::on_entry(const std::string& text, bool never_negative) {
    const auto [found, is_new] = by_text_.try_emplace(text, static_cast<int>(symbols_.size()));
    if (is_new) {
        add({.text = text});
    }
    symbols_[found->second].never_negative |= never_negative;
    return Polynomial::of_symbol(found->second);
}

Polynomial Prover::unknown() { return add({}); }

Polynomial Prover::counter() {
    Polynomial symbol = add({.is_counter = true});
    learn(symbol, {symbol});
    return symbol;
}

Polynomial Prover::choice(std::vector<Case> cases) { return add({.cases = std::move(cases)}); }

Polynomial Prover::quotient(const Polynomial& dividend, const Polynomial& divisor) {
    const auto a = dividend.constant();
    const auto b = divisor.constant();
    if (b == 1) {
        return dividend;
    }
    return a && b > 0 ? Polynomial(*a / *b)
                      : on_entry("crosstune_quotient(" + text_of(dividend) + ", " +
                                 text_of(divisor) + ")");
}

void Prover::learn(const Polynomial& symbol, Fact fact) {
    symbols_[*symbol.symbols().begin()].facts.push_back(std::move(fact));
}

void Prover::make_newest(const Polynomial& symbol) {
    symbols_[*symbol.symbols().begin()].age = ++clock_;
}

int Prover::newest_in(const Polynomial& value) const {
    int newest = -1;
    for (const int symbol : value.symbols()) {
        if (symbols_[symbol].text.empty() &&
            (newest < 0 || symbols_[symbol].age > symbols_[newest].age)) {
            newest = symbol;
        }
    }
    return newest;
}

bool Prover::is_known_on_entry(const Polynomial& value) const {
    return value.is_valid() && newest_in(value) < 0;
}

bool Prover::follows_loops(const Polynomial& value) const {
    return std::ranges::all_of(value.symbols(), [&](int symbol) {
        return symbols_[symbol].is_counter || !symbols_[symbol].text.empty();
    });
}

std::string Prover::text_of(const Polynomial& value) const {
    std::string text;
    for (const auto& [term, coefficient] : value.terms()) {
        std::string number = std::to_string(coefficient);
        const bool negative = number.starts_with('-');
        number.erase(0, negative ? 1 : 0);
        std::string product = number == "1" && !term.empty() ? "" : number + "L";
        for (const int symbol : term) {
            product += (product.empty() ? "" : " * ") +
                       ("(crosstune_wide)(" + symbols_[symbol].text + ")");
        }
        text += (text.empty() ? (negative ? "-" : "") : negative ? " - " : " + ") + product;
    }
    return text.empty() ? "0" : text;
}

bool Prover::is_plainly_positive(const Polynomial& value) const {
    return value.is_valid() &&
           std::ranges::all_of(value.terms(), [](const auto& term) { return term.second > 0; }) &&
           std::ranges::all_of(value.symbols(), [&](int s) { return symbols_[s].never_negative; });
}

Condition Prover::never_negative(const Polynomial& value, const Facts& facts) {
    constexpr int most_steps = 400;
    steps_left_ = most_steps;
    return prove(value, facts);
}

Condition Prover::prove(const Polynomial& value, const Facts& facts) {
    if (is_plainly_positive(value)) {
        return Condition::always();
    }
    if (!value.is_valid() || --steps_left_ < 0) {
        return Condition::never();
    }
    const int symbol = newest_in(value);
    if (symbol < 0) {
        return prove_on_entry(value, facts);
    }
    if (!symbols_[symbol].cases.empty()) {
        return prove_cases(value, symbol, facts);
    }
    Facts all = symbols_[symbol].facts;
    const std::size_t own = all.size();
    all.insert(all.end(), facts.begin(), facts.end());
    Condition result = Condition::never();
    for (std::size_t i = all.size(); i-- > 0 && !result.is_always();) {
        if (newest_in(all[i].value) == symbol) {
            Facts others = facts;
            if (i >= own) {
                others.erase(others.begin() + static_cast<long>(i - own));
            }
            result = either(result, prove_by(value, symbol, all[i], others));
        }
    }
    return result;
}

Condition Prover::prove_on_entry(const Polynomial& value, const Facts& facts) const {
    const std::set<int> used = value.symbols();
    Condition result = used.empty() ? Condition::never() : Condition{text_of(value) + " >= 0"};
    bool is_false = false;
    for (const Fact& fact : facts) {
        if (!is_known_on_entry(fact.value) ||
            !std::ranges::all_of(fact.provided, [&](auto& p) { return is_plainly_positive(p); })) {
            continue;
        }
        if (is_plainly_positive(value - fact.value) || fact.value.constant().value_or(0) < 0) {
            return Condition::always();
        }
        is_false |= is_plainly_positive(Polynomial(-1) - value - fact.value);
        if (fact.from_branch &&
            std::ranges::any_of(fact.value.symbols(), [&](int s) { return used.contains(s); })) {
            result = either(result, {text_of(fact.value) + " < 0"});
        }
    }
    return is_false ? Condition::never() : result;
}

Condition Prover::prove_cases(const Polynomial& value, int symbol, const Facts& facts) {
    Condition result = Condition::always();
    // Proving may add symbols, which moves the cases.
    for (const Case& each : std::vector(symbols_[symbol].cases)) {
        Facts known = each.facts;
        for (Fact fact : facts) {
            fact.value = fact.value.with(symbol, each.value);
            for (Polynomial& proviso : fact.provided) {
                proviso = proviso.with(symbol, each.value);
            }
            known.push_back(std::move(fact));
        }
        result = both(result, prove(value.with(symbol, each.value), known));
    }
    return result;
}

/// With value = c x + r and a fact k x + s, where c and k have one sign, |k| value - |c| fact is
/// free of x.
Condition Prover::prove_by(const Polynomial& value, int symbol, const Fact& fact,
                           const Facts& others) {
    const auto slope = value.slope(symbol);
    const auto bound = fact.value.slope(symbol);
    if (!slope || !bound || slope->likely_sign() != bound->likely_sign()) {
        return Condition::never();
    }
    const int sign = slope->likely_sign();
    const Polynomial c = *slope * sign;
    const Polynomial k = *bound * sign;
    const Polynomial rest = fact.value.with(symbol, 0);
    // All are whole numbers, so a value above -1 is at least 0.
    Condition result = prove(k * value + (k - 1) - c * fact.value, others);
    if (!result.is_always() && sign < 0 && k.constant() != 1 && is_known_on_entry(k) &&
        is_known_on_entry(rest)) {
        // A loop with a stride stops at its last whole step.
        result = prove(value.with(symbol, quotient(rest, k)), others);
    }
    std::vector<Polynomial> needed = fact.provided;
    needed.insert(needed.end(), {c, k - 1});
    for (const Polynomial& each : needed) {
        result = result.is_never() ? result : both(result, prove(each, others));
    }
    return result;
}

} // namespace crosstune::translator
