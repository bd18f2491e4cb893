// Sums of products of numbered symbols, with whole coefficients.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

namespace crosstune::translator {

class Polynomial {
public:
    /// The symbols that are multiplied, in rising order.
    using Term = std::vector<int>;

    Polynomial(long constant = 0); // NOLINT(*-explicit-*): numbers mix with polynomials
    static Polynomial of_symbol(int symbol);

    friend Polynomial operator+(Polynomial a, const Polynomial& b);
    friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + b * -1; }
    friend Polynomial operator*(const Polynomial& a, const Polynomial& b);

    /// False once it has overflowed, or grown too long to be of use.
    [[nodiscard]] bool is_valid() const { return valid_; }
    [[nodiscard]] const std::map<Term, long>& terms() const { return terms_; }
    [[nodiscard]] std::optional<long> constant() const;
    [[nodiscard]] std::set<int> symbols() const;
    /// What the symbol is multiplied by; nothing if it is also squared.
    [[nodiscard]] std::optional<Polynomial> slope(int symbol) const;
    [[nodiscard]] Polynomial with(int symbol, const Polynomial& value) const;
    /// That of the longest term, which is the whole's where the symbols are large.
    [[nodiscard]] int likely_sign() const;

private:
    void add(const Term& term, long coefficient);

    std::map<Term, long> terms_;
    bool valid_ = true;
};

} // namespace crosstune::translator
