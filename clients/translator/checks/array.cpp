#include "clients/translator/checks/array.hpp"

#include "clients/translator/syntax/types.hpp"
#include "clients/translator/syntax/use.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::translator {
namespace {

/// What malloc promises.
constexpr long long widest_alignment = 16;

[[noreturn]] void refuse(const File& file, const Clause& clause, const std::string& reason) {
    file.source.refuse(clause.array.begin, clause.array.text + " " + reason);
}

Entity find_variable(const File& file, const Block& block, const Clause& clause) {
    const std::string& name = clause.array.text;
    if (file.macros.defines(name)) {
        refuse(file, clause, "is a macro; name the array itself");
    }
    // The compiler's own look-up knows namespaces and classes, so a use in the block comes first.
    std::optional<Entity> found;
    for (const Node* node : block.nodes) {
        const Tokens written = file.source.code_from(node->begin);
        if (node->is({CXCursor_DeclRefExpr, CXCursor_MemberRefExpr}) && !written.empty() &&
            written[0] == name && node->entity().name() == name &&
            !block.holds(Node{{}, node->entity().cursor(), nullptr, {}}.name_offset())) {
            found = node->entity();
            break;
        }
    }
    const auto in_scope = file.syntax.look_up(name, block.directive->begin);
    found = found ? found : in_scope;
    if (!found) {
        refuse(file, clause, "is not declared before the directive");
    }
    if (found->kind() == CXCursor_FieldDecl) {
        refuse(file, clause, "is a member; point a local variable at it, and name that");
    }
    if (!found->is_variable()) {
        refuse(file, clause, "is not a variable");
    }
    if (in_scope && !in_scope->is_static() && *in_scope != *found) {
        refuse(file, clause, "is declared again in the block as a global");
    }
    if (clang_getCursorTLSKind(found->cursor()) != CXTLS_None) {
        refuse(file, clause, "is a different array in each thread");
    }
    return *found;
}

/// Whether a name before a parenthesis is an operator, a type, or a function with no effect.
bool only_gives_value(const File& file, const Token& name) {
    if (is_one_of(name.text, {"sizeof", "alignof", "_Alignof", "decltype", "size", "ssize", "min",
                              "max", "int", "long", "unsigned", "size_t"})) {
        return true;
    }
    const auto entity = file.syntax.look_up(name.text, name.begin);
    if (!entity || !entity->is_function()) {
        return entity &&
               (entity->kind() == CXCursor_TypedefDecl || entity->kind() == CXCursor_TypeAliasDecl);
    }
    const Node* body = file.syntax.definition(*entity);
    return body != nullptr && !has_effects(*body) && file.dormant_code(*body).empty();
}

/// The original program never evaluates these, so they must do nothing but give a value.
void check_pure(const File& file, Tokens expression) {
    for (std::size_t i = 0; i < expression.size(); ++i) {
        const Token& token = expression[i];
        const bool calls = token.is_word() && i + 1 < expression.size() &&
                           expression[i + 1] == "(" && !file.macros.defines(token.text) &&
                           !file.syntax.is_macro(token.text) && !only_gives_value(file, token);
        if (calls || is_one_of(token.text, {"++", "--", "="}) ||
            file.macros.can_yield(token.text, {"++", "--", "="})) {
            file.source.refuse(token.begin, "a start or a length may have a side effect here; "
                                            "compute it before the directive");
        }
    }
}

void check_section(const File& file, const Array& array, std::size_t dimension, CXType type) {
    const Section& section = array.clause.sections[dimension];
    check_pure(file, section.start);
    check_pure(file, section.length);
    const bool known = array.has_extent(dimension);
    if (section.length.empty() && !known) {
        refuse(file, array.clause, "needs a length for its first dimension, which its type lacks");
    }
    const auto [start, length] = bounds_of(file.macros, section);
    const long long extent = known ? clang_getArraySize(type) : -1;
    if (length.value_or(0) < 0 || (known && start.value_or(0) < 0) ||
        (extent >= 0 && length.value_or(0) > extent - start.value_or(0))) {
        refuse(file, array.clause,
               fmt::format("does not have the section [{}:{}] in dimension {}",
                           spell(section.start), spell(section.length), dimension + 1));
    }
}

void read_dimensions(const File& file, Array& array) {
    const std::size_t given = array.clause.sections.size();
    CXType type = without_reference(array.variable.type());
    if (type.kind != CXType_Pointer && !is_array(type)) {
        refuse(file, array.clause,
               fmt::format("is a {}, not an array or a pointer; point a local variable at its "
                           "data, and name that",
                           name_of(type)));
    }
    std::size_t rank = 0;
    bool is_volatile = false;
    for (; rank == 0 || is_array(type); ++rank) {
        if (rank < given) {
            check_section(file, array, rank, type);
        }
        // A canonical array type carries its elements' qualifiers.
        array.is_const |= is_array(type) && clang_isConstQualifiedType(type) != 0;
        is_volatile |= clang_isVolatileQualifiedType(type) != 0;
        type = element_of(type);
    }
    array.element = type;
    array.is_const |= clang_isConstQualifiedType(type) != 0;
    if (rank < given && type.kind == CXType_Pointer) {
        refuse(file, array.clause, "is an array of pointers, whose rows may overlap");
    }
    if (rank != given) {
        refuse(file, array.clause,
               fmt::format("has {} dimension{}, and the clause gives {}", rank,
                           rank == 1 ? "" : "s", given));
    }
    if (is_volatile || clang_isVolatileQualifiedType(type) != 0 || type.kind == CXType_Atomic) {
        refuse(file, array.clause, "is volatile or atomic, so a copy cannot stand in for it");
    }
}

void check_element(const File& file, const Array& array) {
    const CXType type = array.element;
    // std::complex has constructors, but the standard gives it the layout of two numbers.
    const bool plain = clang_isPODType(type) != 0 || name_of(type).starts_with("std::complex<") ||
                       name_of(type).starts_with("const std::complex<");
    if (!plain || clang_Type_getSizeOf(type) <= 0 || type.kind == CXType_Void) {
        refuse(file, array.clause,
               fmt::format("holds {}, which cannot be copied as bytes", name_of(type)));
    }
    if (clang_Type_getAlignOf(type) > widest_alignment) {
        refuse(file, array.clause, "holds elements that are aligned to more than 16 bytes");
    }
}

void read_members(const File& file, Array& array) {
    const std::vector<CXCursor> fields = fields_of(array.element);
    if (fields.empty() || clang_getTypeDeclaration(array.element).kind == CXCursor_UnionDecl) {
        refuse(file, array.clause,
               fmt::format("holds {}, and expand takes structs", name_of(array.element)));
    }
    const Entity first(fields.front());
    for (const CXCursor field : fields) {
        const Entity member(field);
        if (clang_equalTypes(member.type(), first.type()) == 0) {
            refuse(file, array.clause,
                   fmt::format("holds a struct of mixed types: {} is {}, and {} is {}",
                               first.name(), name_of(first.type()), member.name(),
                               name_of(member.type())));
        }
        if (is_array(member.type()) || member.type().kind == CXType_Record ||
            clang_Cursor_isBitField(field) || clang_isVolatileQualifiedType(member.type())) {
            refuse(
                file, array.clause,
                fmt::format("holds a struct whose member {} is not a plain scalar", member.name()));
        }
        array.members.push_back(member.name());
    }
    if (clang_Type_getSizeOf(array.element) !=
        clang_Type_getSizeOf(first.type()) * std::ssize(fields)) {
        refuse(file, array.clause, "holds a struct with padding or a base class");
    }
}

void check_lengths(const File& file, const Clause& clause) {
    std::optional<long> product = 1;
    for (const Tokens length : clause.lengths) {
        check_pure(file, length);
        const auto value = file.macros.constant(length);
        if (!product || !value || __builtin_mul_overflow(*product, *value, &*product)) {
            product.reset();
        }
    }
    const auto whole = file.macros.constant(clause.sections[0].length);
    if (product && whole && *product != *whole) {
        refuse(file, clause,
               fmt::format("has a section of {} elements, and the new lengths make {}", *whole,
                           *product));
    }
}

} // namespace

bool Array::is_written() const {
    return !is_const && std::ranges::any_of(accesses, &Access::writes);
}

bool Array::may_change() const {
    return is_written() || std::ranges::any_of(redirections, &Redirection::writes);
}

bool Array::has_checked_access() const {
    return std::ranges::any_of(accesses, [](const Access& each) { return !each.checked.empty(); });
}

void Array::require(const Condition& condition, std::size_t place, const std::string& otherwise) {
    if (!condition.is_always()) {
        requirements.push_back({condition, place, otherwise});
    }
}

bool Array::has_extent(std::size_t dimension) const {
    return dimension > 0 || (!is_pointer(variable) &&
                             without_reference(variable.type()).kind != CXType_IncompleteArray);
}

std::optional<std::set<long>> Array::written_indices(const Macros& macros,
                                                     std::size_t dimension) const {
    std::set<long> indices;
    for (const Access& access : accesses) {
        const auto index = dimension < access.subscripts.size()
                               ? macros.constant(access.subscripts[dimension])
                               : static_cast<long>(access.member_index);
        if (access.writes) {
            // A subscript that leaves its row may arrive in any other.
            if (!index || !access.checked.empty()) {
                return std::nullopt;
            }
            indices.insert(*index);
        }
    }
    return indices;
}

Array find_array(const File& file, const Block& block, const Clause& clause) {
    Array array{.clause = clause, .variable = find_variable(file, block, clause)};
    array.is_restrict = is_restrict(array.variable);
    read_dimensions(file, array);
    check_element(file, array);
    if (clause.kind == Clause::Kind::expand) {
        read_members(file, array);
    } else if (clause.kind == Clause::Kind::redim) {
        check_lengths(file, clause);
    }
    return array;
}

std::pair<std::optional<long>, std::optional<long>> bounds_of(const Macros& macros,
                                                              const Section& section) {
    return {section.start.empty() ? 0 : macros.constant(section.start),
            macros.constant(section.length)};
}

} // namespace crosstune::translator
