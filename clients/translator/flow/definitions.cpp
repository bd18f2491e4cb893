#include "clients/translator/flow/definitions.hpp"

#include "clients/translator/syntax/expressions.hpp"

#include <algorithm>

namespace crosstune::translator {
namespace {

using enum Definition::Kind;

bool is_name_of(const Node& node, const Entity& variable) {
    return names_variable(without_conversions(node)) &&
           without_conversions(node).entity() == variable;
}

} // namespace

std::optional<Loop> loop_of(const Node& statement) {
    const auto& parts = statement.children;
    if (statement.kind() != CXCursor_ForStmt || parts.size() != 4 ||
        !clang_isExpression(parts[1]->kind()) || parts[0]->kind() == CXCursor_VarDecl) {
        return std::nullopt;
    }
    return Loop{parts[0], parts[1], parts[2], parts[3]};
}

bool Definitions::is_certain(const Node& earlier, const Node& later) const {
    if (earlier.begin == earlier.end) {
        return true;
    }
    int depth = 0;
    for (const HashLine& line : file_.source.lines_in({earlier.begin, later.begin})) {
        if ((depth += line.nesting()) < 0 || (depth == 0 && line.starts_branch())) {
            return false;
        }
    }
    return file_.macros.has_one_definition(file_.source.code_from(earlier.begin)[0].text);
}

const Node* Definitions::jumps_into(const Node& statement, const Node& code) {
    const auto [found, is_new] = labels_.try_emplace(&code);
    for (const Node* node : is_new ? code.all() : std::vector<const Node*>()) {
        if (node->is({CXCursor_LabelStmt, CXCursor_CaseStmt, CXCursor_DefaultStmt})) {
            found->second.push_back(node);
        }
    }
    const Node* origin = nullptr;
    for (const Node* label : found->second) {
        if (!label->is_within(statement)) {
            continue;
        }
        if (label->kind() == CXCursor_LabelStmt) {
            return &code;
        }
        const Node* choice = label->inside({CXCursor_SwitchStmt});
        origin = choice->is_within(statement) ? origin : choice;
    }
    return origin;
}

Definition Definitions::at(const Entity& variable, Site use) {
    return climb(variable, use, *use.node);
}

Definition Definitions::at_start(const Entity& variable, Site loop) {
    const Node& start = *loop.node->children[0];
    return changes_.is_written_in(variable, start) ? in_statement(variable, start, *loop.node)
                                                   : climb(variable, loop, *loop.node);
}

Definition Definitions::climb(const Entity& variable, Site from, const Node& use) {
    const Node& code = *from.frame->code;
    const auto is_written_in = [&](const Node* node) {
        return changes_.is_written_in(variable, *node);
    };
    const auto& writes = changes_.writes(variable, use);
    const bool set_once = std::ranges::all_of(
        writes, [](const Node* write) { return write->kind() == CXCursor_VarDecl; });
    for (const Node* child = from.node; child != &code; child = child->parent) {
        const Node& parent = *child->parent;
        const Node* origin = set_once ? nullptr : jumps_into(*child, code);
        if ((origin != nullptr && is_written_in(origin)) ||
            (parent.kind() == CXCursor_LambdaExpr && !set_once)) {
            return {unknown, &use};
        }
        Definition found{initial};
        if (const auto loop = loop_of(parent); loop && child != loop->start) {
            if (is_written_in(loop->test) || is_written_in(loop->body)) {
                found = {unknown, &use};
            } else if (is_written_in(loop->step)) {
                const bool regular = child != loop->step && is_certain(parent, use);
                found = regular ? Definition{stepped, &parent} : Definition{unknown, &use};
            } else if (is_written_in(loop->start)) {
                found = in_statement(variable, *loop->start, use);
            }
        } else if (loop || parent.is({CXCursor_CompoundStmt, CXCursor_DeclStmt})) {
            found = among_siblings(variable, from.at(child), use).value_or(found);
        } else if (parent.is({CXCursor_ForStmt, CXCursor_WhileStmt, CXCursor_DoStmt,
                              CXCursor_CXXForRangeStmt})) {
            found = is_written_in(&parent) ? Definition{unknown, &use} : found;
        } else if (std::ranges::any_of(parent.children, [&](const Node* other) {
                       return other != child && is_written_in(other);
                   })) {
            found = {unknown, &use};
        }
        if (found.kind != initial) {
            // What `#if` skips matters from the assignment to the use, or anywhere in the loop.
            const Range span{found.node->begin, found.kind == stepped ? parent.end : child->end};
            return changes_.is_written_unseen(variable, span) ? Definition{unknown, &use} : found;
        }
    }
    return changes_.is_written_unseen(variable, code) ? Definition{unknown, &use}
                                                      : Definition{initial};
}

std::optional<Definition> Definitions::among_siblings(const Entity& variable, Site child,
                                                      const Node& use) {
    const auto& siblings = child.node->parent->children;
    for (auto at = std::ranges::find(siblings, child.node); at != siblings.begin();) {
        const Node& earlier = **--at;
        if (changes_.is_written_in(variable, earlier)) {
            return in_statement(variable, earlier, use);
        }
        const Node* origin = jumps_into(earlier, *child.frame->code);
        if (origin != nullptr && changes_.is_written_in(variable, *origin)) {
            return Definition{unknown, &use};
        }
    }
    return std::nullopt;
}

Definition Definitions::in_statement(const Entity& variable, const Node& statement,
                                     const Node& use) {
    std::vector<const Node*> writes = changes_.writes(variable, statement);
    std::erase_if(writes, [&](const Node* write) { return !write->is_within(statement); });
    const Definition otherwise{unknown, &statement};
    if (writes.size() != 1 || !is_certain(statement, use)) {
        return otherwise;
    }
    if (writes[0]->kind() == CXCursor_VarDecl) {
        const Node* value = initialiser_of(*writes[0]);
        const bool plain = writes[0] == &statement || writes[0]->parent == &statement;
        return plain && value != nullptr ? Definition{assigned, value} : otherwise;
    }
    const Node* assignment = with_conversions(*writes[0]).parent;
    if (operator_of(file_, *assignment) != "=" || !is_name_of(*assignment->children[0], variable)) {
        return otherwise;
    }
    // Only commas, and other assignments as in `i = j = 0`, are sure to carry it out.
    for (const Node* around = assignment; around != &statement; around = around->parent) {
        const Node& parent = *around->parent;
        if (converted_operand(parent) == nullptr &&
            !is_one_of(operator_of(file_, parent), {",", "="})) {
            return otherwise;
        }
    }
    return {assigned, assignment->children[1]};
}

std::optional<Step> Definitions::step_of(const Entity& variable, const Loop& loop) {
    std::vector<const Node*> writes = changes_.writes(variable, *loop.step);
    std::erase_if(writes, [&](const Node* write) { return !write->is_within(*loop.step); });
    if (writes.size() != 1) {
        return std::nullopt;
    }
    const Node& change = *with_conversions(*writes[0]).parent;
    for (const Node* around = &change; around != loop.step; around = around->parent) {
        if (converted_operand(*around->parent) == nullptr &&
            operator_of(file_, *around->parent) != ",") {
            return std::nullopt;
        }
    }
    const std::string sign = operator_of(file_, change);
    if (is_one_of(sign, {"++", "--", "+=", "-="})) {
        return Step{sign[0] == '+' ? 1 : -1, sign[1] == '=' ? change.children.at(1) : nullptr};
    }
    const Node& sum = without_conversions(*change.children.back());
    const std::string inner = operator_of(file_, sum);
    if (sign == "=" && sum.kind() == CXCursor_BinaryOperator && is_one_of(inner, {"+", "-"}) &&
        is_name_of(*sum.children[0], variable)) {
        return Step{inner == "+" ? 1 : -1, sum.children[1]};
    }
    return std::nullopt;
}

} // namespace crosstune::translator
