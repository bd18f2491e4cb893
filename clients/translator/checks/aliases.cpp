#include "clients/translator/checks/aliases.hpp"

#include "clients/translator/syntax/types.hpp"
#include "clients/translator/syntax/use.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::translator {
namespace {

bool is_name(const Node& node) { return node.is({CXCursor_DeclRefExpr, CXCursor_MemberRefExpr}); }

bool jumps_far(const std::string& function) {
    return function.find("longjmp") != std::string::npos ||
           function.find("setjmp") != std::string::npos ||
           is_one_of(function, {"pthread_exit", "thrd_exit", "swapcontext", "setcontext"});
}

/// What may stand before a parenthesis and is no function of the user's.
bool is_built_in(const std::string& word) {
    return word.starts_with("__") || word.starts_with("omp_") || word.starts_with("acc_") ||
           is_one_of(word, {"if", "else", "for", "do", "while", "switch", "return", "sizeof",
                            "void", "int", "long", "float", "double", "_Pragma"});
}

bool points_to_function(CXType type) {
    return (type.kind == CXType_Pointer || is_reference(type) || is_array(type)) &&
           (clang_getResultType(element_of(type)).kind != CXType_Invalid ||
            points_to_function(element_of(type)));
}

class AliasChecker {
public:
    AliasChecker(const File& file, const Flows& flows, const Block& block, const Array& array)
        : file_(file), block_(block), array_(array), after_(flows.downstream({array.variable})),
          before_(flows.upstream({array.variable})) {
        found_.related = flows.downstream(before_);
        found_.is_exposed = std::ranges::any_of(found_.related, [&](const Entity& other) {
            const bool from_caller = other.kind() == CXCursor_ParmDecl && before_.contains(other);
            return other.is_static() || other.kind() == CXCursor_FieldDecl || from_caller ||
                   flows.leaves_file(other);
        });
        const auto is_obscured = [&](const Entity& other) { return flows.is_obscured(other); };
        found_.is_obscured = std::ranges::any_of(found_.related, is_obscured);
        found_.is_handed_out = std::ranges::any_of(after_, [&](const Entity& other) {
            return flows.leaves_file(other) || is_obscured(other);
        });
    }

    Aliasing check() {
        for (const Node* node : block_.nodes) {
            if (is_name(*node) && node->entity() != array_.variable) {
                check_name(*node);
            }
            follow(*node, node->begin);
        }
        check_unparsed(block_, std::nullopt);
        return found_;
    }

private:
    [[noreturn]] void refuse_alias(std::size_t offset, const std::string& other) const {
        file_.source.refuse(offset, fmt::format("{} escapes to the pointer {}, or shares its "
                                                "memory, and the block uses both",
                                                array_.name(), other));
    }

    void check_name(const Node& name) {
        const Entity other = name.entity();
        // Two pointers that are swapped flow both ways, and two cut from one buffer neither way.
        // A member that the array was taken from stands for that member of every other struct too.
        // Such pairs are usually apart, which the program checks as it runs.
        const bool derived = after_.contains(other) != before_.contains(other);
        if (derived && (after_.contains(other) || other.kind() != CXCursor_FieldDecl)) {
            refuse_alias(name.begin, other.name());
        }
        if (other.is_variable()) {
            add_neighbour(other, may_write_through(name));
        }
    }

    [[nodiscard]] bool may_write_through(const Node& name) const {
        const Node* element = is_pointer(name.entity()) ? subscript_of(name) : &name;
        return element == nullptr || use_of(*element, file_.syntax.is_cpp()) != Use::read;
    }

    /// Reading a pointer that is first set inside the block would be a fault of its own.
    [[nodiscard]] bool has_value_on_entry(const Entity& pointer) const {
        if (pointer.is_static() || pointer.kind() == CXCursor_ParmDecl ||
            !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(pointer.cursor()))) {
            return true;
        }
        return std::ranges::any_of(block_.function->all(), [&](const Node* node) {
            return node->begin < block_.begin && is_name(*node) && node->entity() == pointer;
        });
    }

    void add_neighbour(const Entity& other, bool written) {
        const std::string name = other.name();
        const CXType type = other.type();
        const bool pointer = is_pointer(other);
        const bool usable =
            pointer ? has_value_on_entry(other) && !points_to_function(type)
                    : is_reference(type) || (is_array(type) && is_pointer(array_.variable));
        const bool sized = pointer || without_reference(type).kind != CXType_IncompleteArray;
        const bool known = std::ranges::count(found_.neighbours, name, &Neighbour::name) > 0;
        if (usable && !known && (written || array_.is_written()) &&
            file_.syntax.look_up(name, block_.directive->begin) == other) {
            found_.neighbours.push_back({name, pointer || !sized});
        }
    }

    /// Looks into whatever code `node` may run. `site` is the offset where the block leads to it.
    void follow(const Node& node, std::size_t site) {
        const Entity entity = node.entity();
        if (is_name(node) && !entity.is_function() && points_to_function(entity.type())) {
            check_unseen("a function pointer", site);
        } else if (node.kind() == CXCursor_GCCAsmStmt) {
            check_unseen("assembly code", site);
        } else if ((is_name(node) || node.kind() == CXCursor_CallExpr) && entity.is_function()) {
            enter(entity, site);
        }
        // An object's destructor, and its methods in a standard algorithm, run with no call here.
        if (file_.syntax.is_cpp() && node.type().kind == CXType_Record &&
            (clang_isExpression(node.kind()) || node.kind() == CXCursor_VarDecl)) {
            const Entity record(clang_getTypeDeclaration(node.type()));
            for (const CXCursor member :
                 record.is_system() ? std::vector<CXCursor>()
                                    : children_of(clang_getCursorDefinition(record.cursor()))) {
                if (member.kind == CXCursor_Destructor ||
                    Entity(member).name().starts_with("operator")) {
                    enter(Entity(member), site);
                }
            }
        }
    }

    void enter(const Entity& function, std::size_t site) {
        const std::string name = function.name();
        if (!entered_.insert(function).second) {
            return;
        }
        if (jumps_far(name)) {
            file_.source.refuse(site, name + " jumps out of the block or into it");
        }
        if (function == block_.function->entity()) {
            file_.source.refuse(site, fmt::format("{} escapes to a call: the block calls "
                                                  "its own function again",
                                                  array_.name()));
        }
        if (function.is_system()) {
            if (is_one_of(name, {"exit", "quick_exit"})) {
                enter_exit_handlers(site);
            }
            if (name == "operator()" &&
                Entity(clang_getCursorSemanticParent(function.cursor())).name() == "function") {
                check_unseen("a std::function", site);
            }
            return;
        }
        const Node* body = file_.syntax.definition(function);
        if (clang_CXXMethod_isVirtual(function.cursor()) ||
            (body == nullptr && !clang_CXXMethod_isDefaulted(function.cursor()))) {
            check_unseen(name, site);
        }
        if (body != nullptr) {
            check_callee(*body, name, site);
        }
    }

    /// They run before the array is copied back.
    void enter_exit_handlers(std::size_t site) {
        for (const Node* node : file_.syntax.root().all()) {
            const bool registers = node->kind() == CXCursor_CallExpr &&
                                   is_one_of(node->entity().name(), {"atexit", "at_quick_exit"});
            for (const Node* part : registers ? node->all() : std::vector<const Node*>()) {
                follow(*part, site);
            }
            if (node->kind() == CXCursor_VarDecl && node->entity().is_static()) {
                follow(*node, site);
            }
        }
    }

    void check_callee(const Node& body, const std::string& name, std::size_t site) {
        const auto refuse = [&](const std::string& through) {
            file_.source.refuse(site,
                                fmt::format("{} escapes to a call: {} uses {}", array_.name(), name,
                                            through == array_.name() ? "it" : "it as " + through));
        };
        for (const Node* node : body.all()) {
            const Entity other = node->entity();
            if (is_name(*node) && (other.is_static() || other.kind() == CXCursor_FieldDecl)) {
                if (found_.related.contains(other)) {
                    refuse(other.name());
                }
                if (other.is_static()) {
                    add_neighbour(other, may_write_through(*node));
                }
            }
            follow(*node, site);
        }
        check_unparsed(body, site);
    }

    void check_unseen(const std::string& code, std::size_t offset) const {
        if (found_.is_exposed && !array_.is_restrict) {
            file_.source.refuse(
                offset, fmt::format("{0} may escape to a call: {1} cannot be seen from this file, "
                                    "and may use it; if it does not, reach {0} through a restrict "
                                    "pointer",
                                    array_.name(), code));
        }
    }

    /// Code that other options would bring in has no tree, so each word is taken at its worst.
    /// `site` is absent for the block itself.
    void check_unparsed(const Range& range, std::optional<std::size_t> site) {
        const Tokens code = file_.source.code_in(range);
        for (const Token& token : code) {
            const bool skipped = file_.syntax.is_skipped(token.begin);
            if (file_.source.is_member(token) || (skipped && file_.is_dead(token.begin))) {
                continue;
            }
            const std::size_t place = site.value_or(token.begin);
            if (skipped) {
                check_word(token, &token != &code.back() && (&token)[1] == "(", token, place);
            }
            if (skipped || file_.macros.has_several_definitions(token.text)) {
                const std::vector<Token> words = file_.macros.reach(token.text);
                for (std::size_t i = 0; i < words.size(); ++i) {
                    check_word(words[i], i + 1 < words.size() && words[i + 1] == "(", token, place);
                }
            }
        }
    }

    void check_word(const Token& word, bool is_called, const Token& written, std::size_t site) {
        if (!word.is_word() || file_.macros.defines(word.text)) {
            return;
        }
        const auto entity = file_.syntax.look_up(word.text, written.begin);
        if (entity && entity->is_function()) {
            enter(*entity, site);
        } else if (entity && (entity->is_static() || block_.holds(written.begin))) {
            if (found_.related.contains(*entity)) {
                file_.source.refuse(
                    site, fmt::format("{} escapes to the pointer or call that uses {}, in "
                                      "code that #if skips",
                                      array_.name(), word.text));
            }
            if (entity->is_variable()) {
                add_neighbour(*entity, true);
            }
        } else if (!entity && is_called && !is_built_in(word.text) &&
                   !file_.syntax.is_system_name(word.text)) {
            check_unseen(word.text, site);
        }
    }

    const File& file_;
    const Block& block_;
    const Array& array_;
    /// What may take the array's address, and what it may have come from.
    Entities after_;
    Entities before_;
    Entities entered_;
    Aliasing found_;
};

} // namespace

Aliasing check_aliases(const File& file, const Flows& flows, const Block& block, const Array& array,
                       const Origin& origin) {
    Aliasing found = AliasChecker(file, flows, block, array).check();
    // It may be the elements of a container, say, that other code holds.
    const auto is_held_elsewhere = [&](const Entity& holder) {
        return holder.is_static() || holder.kind() != CXCursor_VarDecl || flows.leaves_file(holder);
    };
    found.is_obscured |=
        origin.is_foreign ||
        (origin.is_untraced && std::ranges::any_of(origin.names, is_held_elsewhere));
    return found;
}

} // namespace crosstune::translator
