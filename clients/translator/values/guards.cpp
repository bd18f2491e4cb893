#include "clients/translator/syntax/expressions.hpp"
#include "clients/translator/syntax/types.hpp"
#include "clients/translator/values/values.hpp"

#include <algorithm>

namespace crosstune::translator {
namespace {

std::string opposite_of(const std::string& sign) {
    static const std::map<std::string, std::string> opposites{
        {"<", ">="}, {">=", "<"}, {">", "<="}, {"<=", ">"}, {"==", "!="}, {"!=", "=="}};
    return opposites.at(sign);
}

bool leaves(const Node& statement) {
    return statement.is({CXCursor_ContinueStmt, CXCursor_BreakStmt, CXCursor_ReturnStmt}) ||
           (statement.kind() == CXCursor_CallExpr && statement.entity().is_system() &&
            is_one_of(statement.entity().name(), {"abort", "exit", "__builtin_unreachable"})) ||
           (statement.kind() == CXCursor_CompoundStmt && !statement.children.empty() &&
            leaves(*statement.children.back()));
}

/// Not one of C++'s, with a declaration or a statement before its condition.
bool is_plain_if(const File& file, const Node& node) {
    if (node.kind() != CXCursor_IfStmt || !clang_isExpression(node.children.at(0)->kind())) {
        return false;
    }
    const Tokens after = file.source.code_from(node.children[0]->end);
    return node.children.size() == 2 ||
           (node.children.size() == 3 && (node.begin == node.end || after[0] != ";"));
}

} // namespace

Facts Values::facts_at(Site site) {
    const Frame& frame = *site.frame;
    Facts facts = frame.call != nullptr ? facts_at({frame.call, frame.caller}) : Facts();
    std::vector<const Node*> path;
    for (const Node* node = site.node; node != frame.code; node = node->parent) {
        path.insert(path.begin(), node);
    }
    // From the outside in, so that each loop's counter is newer than those around it.
    for (const Node* child : path) {
        const Node& parent = *child->parent;
        const Site first = site.at(parent.children[0]);
        if (definitions_.jumps_into(*child, *frame.code) != nullptr || first.node == child) {
            continue;
        }
        if (parent.kind() == CXCursor_CompoundStmt) {
            add_exits(site.at(child), *site.node, facts);
        }
        if (!definitions_.is_certain(parent, *site.node)) {
            continue;
        }
        const std::string sign = operator_of(file_, parent);
        if (const auto loop = loop_of(parent); loop && loop->body == child) {
            add_loop(site.at(&parent), facts);
        } else if (is_plain_if(file_, parent) || parent.kind() == CXCursor_ConditionalOperator) {
            add_condition(first, child == parent.children[1], facts);
        } else if (is_one_of(sign, {"&&", "||"})) {
            add_condition(first, sign == "&&", facts);
        }
    }
    return facts;
}

bool Values::is_unguarded(Site site) const {
    const auto leaves_early = [&](const Node* node) {
        return node->is({CXCursor_ContinueStmt, CXCursor_BreakStmt, CXCursor_GotoStmt});
    };
    for (const Node* node = site.node; node != site.frame->code;) {
        node = node->parent;
        if (node->is({CXCursor_IfStmt, CXCursor_SwitchStmt, CXCursor_ConditionalOperator,
                      CXCursor_WhileStmt}) ||
            is_one_of(operator_of(file_, *node), {"&&", "||"})) {
            return false;
        }
    }
    return std::ranges::none_of(block_.nodes, leaves_early);
}

/// After `if (c) continue;` the condition is false.
void Values::add_exits(Site statement, const Node& use, Facts& into) {
    const auto& siblings = statement.node->parent->children;
    for (auto at = std::ranges::find(siblings, statement.node); at != siblings.begin();) {
        const Node& earlier = **--at;
        if (definitions_.jumps_into(earlier, *statement.frame->code) != nullptr) {
            return;
        }
        if (is_plain_if(file_, earlier) && leaves(*earlier.children[1]) &&
            file_.source.lines_in(earlier).empty() && definitions_.is_certain(earlier, use)) {
            add_condition(statement.at(earlier.children[0]), false, into);
        }
    }
}

void Values::add_loop(Site loop, Facts& into) {
    if (!loop_facts_.contains(loop)) {
        const Site test = loop.at(loop_of(*loop.node)->test);
        Facts found;
        add_condition(test, true, found);
        const Polynomial counter = counter_of(loop);
        const int symbol = *counter.symbols().begin();
        prover_.make_newest(counter);
        Facts& facts = loop_facts_[loop];
        for (Fact fact : found) {
            const long slope = fact.value.slope(symbol).value_or(counter).constant().value_or(0);
            // With `i != n`, a counter that starts on one side stays there.
            if (slope == -1 && operator_of(file_, without_conversions(*test.node)) == "!=") {
                fact.provided = {fact.value.with(symbol, 0) + 1};
            }
            fact.from_branch = false;
            facts.push_back(fact);
            if (slope < 0) {
                facts.push_back({fact.value.with(symbol, 0), fact.provided});
            }
        }
    }
    into.insert(into.end(), loop_facts_.at(loop).begin(), loop_facts_.at(loop).end());
}

void Values::add_condition(Site condition, bool is_true, Facts& into) {
    const Node& node = without_conversions(*condition.node);
    const std::string sign = operator_of(file_, node);
    if (!file_.source.lines_in(node).empty() || varies_with_options(file_, node)) {
        return;
    }
    if (sign == "!") {
        add_condition(condition.at(node.children[0]), !is_true, into);
    } else if (sign == (is_true ? "&&" : "||")) {
        add_condition(condition.at(node.children[0]), is_true, into);
        add_condition(condition.at(node.children[1]), is_true, into);
    } else if (is_one_of(sign, {"<", "<=", ">", ">=", "==", "!="})) {
        add_comparison(condition.at(&node), is_true ? sign : opposite_of(sign), into);
    } else if (is_true && names_variable(node) && is_integer(node.type())) {
        const Polynomial value = number(condition.at(&node));
        into.push_back({value - 1, {value}, true});
    }
}

std::optional<Polynomial> Values::comparable(Site operand) {
    return is_integer(operand.node->type()) ? number(operand) : pointee(operand).address;
}

void Values::add_comparison(Site comparison, const std::string& sign, Facts& into) {
    const auto left = comparable(comparison.at(comparison.node->children[0]));
    const auto right = comparable(comparison.at(comparison.node->children[1]));
    if (!left || !right) {
        return;
    }
    const bool wraps = is_unsigned(comparison.node->children[0]->type());
    // An unsigned value that would be negative compares as a large one.
    const auto add = [&](const Polynomial& larger, const Polynomial& smaller, long gap) {
        Fact fact{larger - smaller - gap, {}, true};
        if (wraps || sign == "!=") {
            fact.provided = {sign == "!=" ? larger - smaller : larger};
        }
        into.push_back(std::move(fact));
    };
    const long gap = sign.size() == 1 || sign == "!=" ? 1 : 0;
    if (sign[0] != '<') {
        add(*left, *right, gap);
    }
    if (sign[0] != '>') {
        add(*right, *left, gap);
    }
}

} // namespace crosstune::translator
