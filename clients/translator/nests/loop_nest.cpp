#include "clients/translator/nests/loop_nest.hpp"

#include "clients/translator/syntax/expressions.hpp"

#include <algorithm>

namespace crosstune::translator {
namespace {

bool refers_to(const Node& node, const Entity& variable) {
    return node.is({CXCursor_DeclRefExpr, CXCursor_MemberRefExpr}) && node.entity() == variable;
}

bool depends_on(const Node& expression, const Entity& variable) {
    return std::ranges::any_of(expression.all(),
                               [&](const Node* node) { return refers_to(*node, variable); });
}

bool is_write(const File& file, const Node& node) {
    return node.kind() == CXCursor_CompoundAssignOperator ||
           (node.is({CXCursor_BinaryOperator, CXCursor_UnaryOperator}) &&
            is_one_of(operator_of(file, node), {"=", "++", "--", ""}));
}

std::optional<NestLoop> read_loop(const File& file, const Node& statement) {
    if (statement.kind() != CXCursor_ForStmt || statement.children.size() != 4 ||
        !is_written_out(file, *statement.children[1])) {
        return std::nullopt;
    }
    const Node& start = *statement.children[0];
    const Node& condition = *statement.children[1];
    const Node& step = *statement.children[2];
    const bool declares = start.kind() == CXCursor_DeclStmt && start.children.size() == 1;
    if ((!declares && operator_of(file, start) != "=") || !is_write(file, step) ||
        !is_one_of(operator_of(file, condition), {"<", "<=", ">", ">="})) {
        return std::nullopt;
    }
    const Node& named = declares ? *start.children[0] : without_conversions(*start.children[0]);
    const NestLoop loop{&statement, named.entity(),
                        declares,   declares ? initialiser_of(named) : start.children[1],
                        &condition, condition.children[1]};
    if (loop.first == nullptr ||
        !refers_to(without_conversions(*condition.children[0]), loop.variable) ||
        !refers_to(without_conversions(*step.children[0]), loop.variable)) {
        return std::nullopt;
    }
    const std::string stepping = operator_of(file, step);
    const bool by_one = stepping == "++" ||
                        (stepping == "+=" && spell(written_tokens(file, *step.children[1])) == "1");
    NestLoop result = loop;
    result.counts_up = by_one && operator_of(file, condition).starts_with('<');
    result.includes_limit = operator_of(file, condition).ends_with('=');
    return result;
}

const Node& only_statement(const Node& body) {
    const Node* inner = &body;
    while (inner->kind() == CXCursor_CompoundStmt && inner->children.size() == 1) {
        inner = &*inner->children[0];
    }
    return *inner;
}

/// An element or a variable, as the variable that it starts from and the subscripts on the way.
struct Target {
    const Node* root = nullptr;
    std::vector<const Node*> subscripts;
};

Target target_of(const Node& expression) {
    Target target;
    for (const Node* node = &without_conversions(expression); node != nullptr;) {
        if (node->kind() == CXCursor_ArraySubscriptExpr) {
            const auto [array, index] = parts_of_subscript(*node);
            target.subscripts.push_back(index);
            node = &without_conversions(*array);
        } else if (node->kind() == CXCursor_MemberRefExpr && !target.subscripts.empty() &&
                   (base_of(*node) == nullptr ||
                    without_conversions(*base_of(*node)).kind() != CXCursor_ArraySubscriptExpr)) {
            target.root = node; // An array that is a member.
            break;
        } else if (node->kind() == CXCursor_MemberRefExpr && base_of(*node) != nullptr) {
            node = &without_conversions(*base_of(*node));
        } else {
            target.root = node->kind() == CXCursor_DeclRefExpr ? node : nullptr;
            break;
        }
    }
    return target;
}

class NestChecker {
public:
    NestChecker(const File& file, const Construct& construct, const std::vector<NestLoop>& loops)
        : file_(file), construct_(construct), loops_(loops),
          body_(*loops.back().statement->children[3]), nodes_(body_.all()) {}

    /// Why the last loop cannot be shared out with the others; empty if it can.
    [[nodiscard]] std::string obstacle() const {
        for (const NestLoop& outer : std::span(loops_).first(loops_.size() - 1)) {
            const auto& parts = loops_.back().statement->children;
            if (depends_on(*loops_.back().first, outer.variable) ||
                depends_on(*loops_.back().limit, outer.variable) ||
                depends_on(*parts[2], outer.variable)) {
                return "its bounds depend on " + outer.variable.name();
            }
        }
        if (std::ranges::any_of(file_.source.lines_in(*loops_.front().statement),
                                [&](const HashLine& line) {
                                    return !body_.holds(line.begin) ||
                                           line.starts_with({"pragma"}) || line.nesting() != 0;
                                })) {
            return "the nest has a directive or an #if in it";
        }
        for (const Node* node : nodes_) {
            if (const std::string found = obstacle_in(*node); !found.empty()) {
                return found;
            }
        }
        return "";
    }

private:
    [[nodiscard]] std::string obstacle_in(const Node& node) const {
        if (node.is({CXCursor_GotoStmt, CXCursor_ReturnStmt, CXCursor_CXXThrowExpr}) ||
            (node.kind() == CXCursor_BreakStmt &&
             node.inside({CXCursor_ForStmt, CXCursor_WhileStmt, CXCursor_DoStmt,
                          CXCursor_SwitchStmt}) == loops_.back().statement)) {
            return "it can be left early";
        }
        if (node.is({CXCursor_CallExpr, CXCursor_GCCAsmStmt}) && !is_pure_call(node)) {
            return "it calls a function whose effects are not known";
        }
        if (is_address_of(file_, node)) {
            return "it takes an address, through which anything could be written";
        }
        return is_write(file_, node) ? obstacle_to_write(*node.children[0]) : "";
    }

    /// A function of the system's that takes numbers and gives one, as those of <math.h> do.
    static bool is_pure_call(const Node& call) {
        const auto is_number = [](const Node* node) {
            const CXTypeKind kind = clang_getCanonicalType(node->type()).kind;
            return kind >= CXType_Bool && kind <= CXType_LongDouble;
        };
        return call.kind() == CXCursor_CallExpr && call.entity().is_function() &&
               call.entity().is_system() && call.children.size() > 1 && is_number(&call) &&
               std::all_of(call.children.begin() + 1, call.children.end(), is_number);
    }

    [[nodiscard]] bool is_in_clause(const Entity& variable) const {
        return std::ranges::any_of(construct_.clauses, [&](const ConstructClause& clause) {
            return is_one_of(clause.name->text, {"private", "reduction"}) &&
                   find_name(clause.arguments, variable.name()) != nullptr;
        });
    }

    [[nodiscard]] std::string obstacle_to_write(const Node& written) const {
        const Target target = target_of(written);
        if (target.root == nullptr) {
            return "it writes through a pointer or a call";
        }
        const Entity variable = target.root->entity();
        const Node* declared = file_.syntax.declaration(variable);
        const CXTypeKind kind = clang_getCanonicalType(variable.type()).kind;
        const bool holds_its_data =
            kind != CXType_LValueReference &&
            (kind != CXType_Pointer || &without_conversions(written) == target.root);
        if (std::ranges::any_of(loops_, [&](const NestLoop& loop) {
                return loop.variable == variable || depends_on(*loop.limit, variable) ||
                       depends_on(*loop.first, variable);
            })) {
            return "it changes " + variable.name() + ", which a loop's bounds use";
        }
        const bool is_local =
            (declared != nullptr && declared->is_within(body_)) ||
            std::ranges::any_of(nodes_, [&](const Node* node) {
                return node->kind() == CXCursor_VarDecl && node->entity() == variable;
            });
        if (holds_its_data && ((is_local && !variable.is_static()) || is_in_clause(variable))) {
            return "";
        }
        if (is_local || !tells_iterations_apart(target)) {
            return "two of its iterations may write the same " +
                   std::string(target.subscripts.empty() ? "variable, " : "element of ") +
                   variable.name();
        }
        for (const Node* node : nodes_) {
            if (refers_to(*node, variable) &&
                subscripts_around(*node) != subscripts_around(*target.root)) {
                return "it uses other elements of " + variable.name() +
                       " than the one that it writes";
            }
        }
        return "";
    }

    /// Each loop's variable is in a subscript that is a sum of products, and of the variables in
    /// one subscript at most one stands without a factor.
    [[nodiscard]] bool tells_iterations_apart(const Target& target) const {
        std::vector<int> uses(loops_.size());
        for (const Node* subscript : target.subscripts) {
            int bare = 0;
            for (const Node* node : subscript->all()) {
                const auto loop = std::ranges::find_if(
                    loops_, [&](const NestLoop& one) { return refers_to(*node, one.variable); });
                if (loop == loops_.end()) {
                    // A variable of the body could be anything.
                    if (node->kind() == CXCursor_DeclRefExpr && is_set_in_body(node->entity())) {
                        return false;
                    }
                    continue;
                }
                bool has_factor = false;
                for (const Node* above = node; above != subscript;) {
                    above = above->parent;
                    const std::string sign = operator_of(file_, *above);
                    if (converted_operand(*above) == nullptr && !is_one_of(sign, {"+", "-", "*"})) {
                        return false;
                    }
                    has_factor = has_factor || sign == "*";
                }
                bare += has_factor ? 0 : 1;
                ++uses[loop - loops_.begin()];
            }
            if (bare > 1) {
                return false;
            }
        }
        return std::ranges::count(uses, 1) == std::ssize(uses);
    }

    [[nodiscard]] bool is_set_in_body(const Entity& variable) const {
        return std::ranges::any_of(nodes_, [&](const Node* node) {
            return node->kind() == CXCursor_VarDecl
                       ? node->entity() == variable
                       : is_write(file_, *node) &&
                             refers_to(without_conversions(*node->children[0]), variable);
        });
    }

    /// The whole element that a name starts, as it is written.
    [[nodiscard]] std::string subscripts_around(const Node& name) const {
        const Node* element = &with_conversions(name);
        while (element->parent->kind() == CXCursor_ArraySubscriptExpr &&
               parts_of_subscript(*element->parent).first == element) {
            element = &with_conversions(*element->parent);
        }
        return spell(written_tokens(file_, without_conversions(*element)));
    }

    const File& file_;
    const Construct& construct_;
    const std::vector<NestLoop>& loops_;
    const Node& body_;
    std::vector<const Node*> nodes_;
};

} // namespace

LoopNest find_nest(const File& file, const Construct& construct) {
    LoopNest nest{.stop = construct.begin};
    for (const Node* next = file.syntax.statement_after(*construct.line); next != nullptr;) {
        nest.stop = next->begin;
        const std::optional<NestLoop> loop = read_loop(file, *next);
        if (!loop) {
            nest.reason = next->kind() == CXCursor_ForStmt
                              ? "it is not of the form for (i = a; i < b; ++i)"
                              : "the body is not a single loop";
            break;
        }
        nest.loops.push_back(*loop);
        if (nest.loops.size() > 1 &&
            !(nest.reason = NestChecker(file, construct, nest.loops).obstacle()).empty()) {
            nest.loops.pop_back();
            break;
        }
        next = &only_statement(*next->children[3]);
    }
    return nest;
}

} // namespace crosstune::translator
