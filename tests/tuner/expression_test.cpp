#include "system/random.hpp"
#include "tests/schema/refusal.hpp"
#include "tuner/expression/expression.hpp"

#include <array>
#include <cmath>

using namespace crosstune;
using namespace std::string_literals;

namespace {

const expression::Scope scope{.sizes = {"n"}, .parameters = {"t", "u", "kind"}};
const std::vector<Value> known_names{1000L, 64L, 0L, "unsigned int"s};

expression::Expression parse(const std::string& text) { return {text, scope, "k.json: key"}; }
std::string evaluate(const std::string& text) { return to_text(parse(text).value(known_names)); }

void check_all(const std::vector<std::pair<std::string, std::string>>& cases) {
    for (const auto& example : cases) {
        INFO(example.first);
        CHECK(evaluate(example.first) == example.second);
    }
}

std::string n_times(const std::string& text, int count) {
    std::string all;
    for (int i = 0; i < count; ++i) {
        all += text;
    }
    return all;
}

/// An expression with as few brackets as its meaning allows, and its value.
struct Term {
    std::string text;
    std::int64_t value = 0;
    int precedence = 9;

    [[nodiscard]] std::string binding_at(int least) const {
        return precedence < least ? "(" + text + ")" : text;
    }
};

Term random_term(Random& random, int depth) {
    if (depth == 0) {
        const auto value = static_cast<std::int64_t>(random.below(19)) - 9;
        return {std::to_string(value), value};
    }
    const Term a = random_term(random, depth - 1);
    const Term b = random_term(random, static_cast<int>(random.below(depth)));
    const auto floored =
        b.value == 0
            ? 0
            : std::lround(std::floor(static_cast<double>(a.value) / static_cast<double>(b.value)));
    const std::array<Term, 8> operators{{{"|", a.value | b.value, 1},
                                         {"^", a.value ^ b.value, 2},
                                         {"&", a.value & b.value, 3},
                                         {"+", a.value + b.value, 4},
                                         {"-", a.value - b.value, 4},
                                         {"*", a.value * b.value, 5},
                                         {"//", floored, 5},
                                         {"%", a.value - floored * b.value, 5}}};
    Term term = operators[random.below(operators.size() - (b.value == 0 ? 2 : 0))];
    term.text =
        a.binding_at(term.precedence) + " " + term.text + " " + b.binding_at(term.precedence + 1);
    return term;
}

} // namespace

TEST_CASE("arithmetic follows Python") {
    check_all({{"7 / 2", "3.5"},
               {"4 / 2", "2.0"},
               {"-7 // 2", "-4"},
               {"-7 % 3", "2"},
               {"7 % -3", "-2"},
               {"-7.5 // 2", "-4.0"},
               {"-7.5 % 2", "0.5"},
               {"1 // 0.1", "9.0"},
               {"-2 ** 2", "-4"},
               {"2 ** 3 ** 2", "512"},
               {"2 ** -1", "0.5"},
               {"0 ** 0", "1"},
               {"1 << 2 + 1", "8"},
               {"-9 >> 100", "-1"},
               {"~5", "-6"},
               {"True + true", "2"},
               {"1_000 + .5e+1", "1005.0"},
               {"'a' + \"b\"", "ab"},
               {R"('it\'s')", "it's"}});
}

TEST_CASE("logic follows Python") {
    check_all({{"1 < t <= 64", "true"},
               {"3 > 2 > 2", "false"},
               {"1 == 1.0 == True", "true"},
               {"'1' == 1", "false"},
               {"not t == 1", "true"},
               {"t & 3 == 0", "true"},
               {"u or t", "64"},
               {"t and ''", ""},
               {"1 or 0 and 0", "1"},
               {"1 if u else 2 if t else 3", "2"},
               {"t in (32, 64)", "true"},
               {"t in (64,)", "true"},
               {"t not in {1, 2}", "true"},
               {"'int' in kind", "true"},
               {"kind in ['a,b', 'unsigned int']", "true"},
               {"(t, u) in [(0, 64), (64, 0)]", "true"},
               {"'a' < 'b'", "true"}});
}

TEST_CASE("what is not needed is not evaluated") {
    check_all({{"u == 0 or t % u == 0", "true"},
               {"u and t / u", "0"},
               {"t / u if u else 5", "5"},
               {"0 < u < t / u", "false"}});
}

TEST_CASE("functions and lists follow Python") {
    check_all({{"min(t, 3, 4)", "3"},
               {"max([1, 2.5])", "2.5"},
               {"max(1, 1.0)", "1"},
               {"abs(-3)", "3"},
               {"int(-2.7)", "-2"},
               {"floor(-2.5)", "-3"},
               {"float(2)", "2.0"},
               {"ceil(n / (t * 2))", "8"},
               {"len(range(10, 0, -3))", "4"},
               {"([1] + list(range(5)))[-1]", "4"},
               {"max(t * t for t in range(t // 16))", "9"},
               {"[[i - j for j in [1]][0] for i in [5]][0]", "4"}});
    CHECK(parse("[2 ** i for i in range(4) if i != 1]").list(known_names) ==
          std::vector<Value>{1L, 4L, 8L});
}

TEST_CASE("brackets around a constraint change nothing") {
    for (const std::string condition : {"t < n", "t > n"}) {
        CHECK(parse("(" + condition + ")").holds(known_names) ==
              parse(condition).holds(known_names));
        CHECK(parse("[" + condition + "]").holds(known_names) ==
              parse(condition).holds(known_names));
    }
    CHECK_REFUSED(parse("[t < n, t > n]").holds(known_names), "not a list");
}

TEST_CASE("an integer may be a whole float") {
    CHECK(parse("n / 2").integer(known_names) == 500);
    CHECK_REFUSED(parse("n / 16").integer(known_names), "expected an integer, not 62.5");
}

TEST_CASE("integers have 64 bits, and overflow is an error") {
    check_all({{"2 ** 62 - 1 + 2 ** 62", "9223372036854775807"},
               {"(-2) ** 63", "-9223372036854775808"},
               {"(-2) ** 63 % -1", "0"},
               {"(-1) ** 9223372036854775807", "-1"},
               {"0 << 999", "0"},
               {"2 ** 53 + 1 > 2 ** 53", "true"},
               {"len(range(9223372036854775806, 9223372036854775807, 5))", "1"}});
    for (const char* text : {"9223372036854775808", "2 ** 63", "2 ** 62 + 2 ** 62",
                             "2 ** 32 * 2 ** 31", "(-2) ** 63 - 1", "(-2) ** 63 // -1",
                             "abs((-2) ** 63)", "1 << 63", "1 << 64", "int(1e19)"}) {
        CHECK_REFUSED(evaluate(text), "does not fit in 64 bits");
    }
}

TEST_CASE("an error gives the place and the cause") {
    CHECK_REFUSED(evaluate("n // u"), R"(k.json: key: division by zero in "n // u")");
    CHECK_REFUSED(
        parse("tile"),
        R"(k.json: key: unknown name "tile" (parameters are t, u, kind; problem sizes are n))");
    for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
             {"", "expected a value at column 1, found the end"},
             {"(t", R"x(expected ")" at column 3)x"},
             {"t u", R"(expected an operator at column 3, found "u")"},
             {"1 if t", R"(expected "else")"},
             {"t && u", R"(write "and")"},
             {"t || u", R"(write "or")"},
             {"!t", R"(write "not")"},
             {"t = 1", R"(write "==")"},
             {"t ? 1 : 2", "unexpected character at column 3"},
             {"'a", "no closing quote"},
             {"1.2.3", "is not a number"},
             {"mni(1, 2)", R"(unknown function "mni")"},
             {"abs(1, 2)", "abs() cannot take 2 arguments"},
             {"[i for i in [1]][i]", R"(unknown name "i")"},
             {"1.5 % 0", "division by zero"},
             {"0 ** -1", "division by zero"},
             {"(-8) ** 0.5", "not a finite real number"},
             {"1 << -1", "negative shift count"},
             {"1.0 & 1", "need integers"},
             {"kind < 1", "not the string"},
             {"[1][1]", "index 1 is outside a list of 1"},
             {"min([])", "empty list"},
             {"range(1, 2, 0)", "step of 0"},
             {"1 in t", "expected a list"}}) {
        CHECK_REFUSED(evaluate(text), cause);
    }
}

TEST_CASE("depth and size are limited") {
    CHECK(evaluate(n_times("(", 150) + "1" + n_times(")", 150)) == "1");
    CHECK(evaluate(n_times("u or ", 5000) + "1") == "1");
    for (const char* opening :
         {"(", "[", "-", "not ", "1 + ", "1 ** ", "abs(", "1 if 1 else ", "t["}) {
        CHECK_REFUSED(parse(n_times(opening, 20'000) + "1"), "nested more than 200 levels");
    }
    CHECK_REFUSED(evaluate("len(range(10 ** 18))"), "more than 1000000 items");
    CHECK_REFUSED(evaluate("len([range(10 ** 4) for i in range(10 ** 4)])"),
                  "more than 1000000 items");
}

TEST_CASE("an expression knows the last name that it needs") {
    CHECK(parse("1").names_needed() == 0);
    CHECK(parse("u + n").names_needed() == 3);
    CHECK(parse("[kind for kind in [n]]").names_needed() == 1);
}

TEST_CASE("random expressions have the value that they were built for") {
    Random random(1);
    for (int trial = 0; trial < 3000; ++trial) {
        const Term term = random_term(random, 4);
        INFO(term.text);
        REQUIRE(parse(term.text).integer(known_names) == term.value);
    }
}
