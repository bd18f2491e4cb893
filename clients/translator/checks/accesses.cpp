#include "clients/translator/checks/accesses.hpp"

#include "clients/translator/syntax/use.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::translator {
namespace {

class AccessReader {
public:
    AccessReader(const File& file, const Block& block, const Array& array)
        : file_(file), block_(block), array_(array) {}

    std::vector<Access> read() {
        for (const Node* node : block_.nodes) {
            if (take_string(clang_getCursorSpelling(node->cursor)) != array_.name() ||
                node->is({CXCursor_UnexposedExpr, CXCursor_CallExpr})) {
                continue;
            }
            if (node->is({CXCursor_DeclRefExpr, CXCursor_VariableRef}) &&
                node->entity() == array_.variable) {
                read_reference(*node);
            } else if (node->kind() != CXCursor_UsingDeclaration) {
                namesakes_.insert(node->name_offset());
            }
        }
        check_every_mention();
        std::vector<Access> accesses;
        for (const auto& [offset, access] : accesses_) {
            accesses.push_back(access);
        }
        return accesses;
    }

private:
    [[noreturn]] void refuse(std::size_t offset, std::string_view reason) const {
        file_.source.refuse(offset, fmt::format(fmt::runtime(reason), array_.name()));
    }

    [[noreturn]] void refuse_escape(std::size_t offset, Use use) const {
        refuse(offset, use == Use::escapes_to_call
                           ? "{} escapes to a call, which would not know its new layout"
                           : "{} escapes to a pointer or a reference, which would not know its new "
                             "layout; the block may only subscript it, in every dimension");
    }

    [[noreturn]] void refuse_macro(std::size_t offset) const {
        refuse(offset, "a subscript of {} is hidden in a macro; write it out in the block");
    }

    void read_reference(const Node& reference) {
        const std::size_t offset = reference.name_offset();
        const Node* closure = reference.inside(
            {CXCursor_LambdaExpr, CXCursor_CXXMethod, CXCursor_Constructor, CXCursor_Destructor});
        if (closure != nullptr && closure->is_within(*block_.statement)) {
            refuse(offset, "{} escapes to a lambda or a local class, which may outlive the block");
        }
        std::vector<const Node*> levels;
        const Node* element = &reference;
        while (levels.size() < array_.clause.sections.size() && subscript_of(*element)) {
            element = levels.emplace_back(subscript_of(*element));
        }
        if (levels.size() < array_.clause.sections.size()) {
            read_partial(reference, *element);
            return;
        }
        Access access = read_brackets(reference, levels);
        if (array_.clause.kind == Clause::Kind::expand) {
            element = &read_member(*element, access);
        }
        if (array_.clause.kind == Clause::Kind::redim) {
            read_last_index(*element->children.at(1), access);
        }
        const Use use = use_of(*element, file_.syntax.is_cpp());
        if (use > Use::write) {
            refuse_escape(offset, use);
        }
        // A macro may use its argument several times.
        access.writes |= use == Use::write || accesses_[offset].writes;
        access.elements = accesses_[offset].elements;
        access.elements.push_back(levels.back());
        accesses_[offset] = access;
    }

    /// `sizeof a[0]` and `sizeof *a` do not touch the array, and stay as they are.
    void read_partial(const Node& reference, const Node& part) {
        const Node* context = &context_of(part);
        const Node* operand = context;
        while (operand->kind() == CXCursor_UnaryOperator) {
            operand = &context_of(*operand);
        }
        if (operand->kind() == CXCursor_UnaryExpr) {
            namesakes_.insert(reference.name_offset());
            return;
        }
        while (context->is({CXCursor_CStyleCastExpr, CXCursor_UnaryOperator})) {
            context = &context_of(*context);
        }
        if (context->kind() == CXCursor_ArraySubscriptExpr) {
            if (file_.macros.defines(file_.source.code_from(reference.begin)[0].text)) {
                refuse_macro(reference.begin);
            }
            refuse(reference.name_offset(), "write the subscripts straight after {0}, as in "
                                            "{0}[i][j], with no parentheses, casts or *");
        }
        refuse_escape(reference.name_offset(), context->kind() == CXCursor_CallExpr
                                                   ? Use::escapes_to_call
                                                   : Use::escapes_to_pointer);
    }

    /// The brackets in the file must be the very ones that the compiler saw.
    [[nodiscard]] Access read_brackets(const Node& reference,
                                       const std::vector<const Node*>& levels) const {
        const Tokens tokens = file_.source.code_from(reference.name_offset());
        if (tokens.empty() || tokens[0] != array_.name()) {
            refuse_macro(reference.name_offset());
        }
        if (*(tokens.data() - 1) == "::") {
            refuse(tokens[0].begin, "write {} as the directive does, with no qualifier");
        }
        Access access{.name = tokens.data()};
        std::size_t open = 1;
        for (const Node* level : levels) {
            const std::size_t close = closing(tokens, open);
            if (close >= tokens.size() || tokens[open] != "[" ||
                tokens[close].end != level->written_end()) {
                refuse_macro(tokens[0].begin);
            }
            access.subscripts.push_back(tokens.subspan(open + 1, close - open - 1));
            access.has_effects |= has_effects(*level->children.at(1));
            open = close + 1;
        }
        if (!file_.source.lines_in({tokens[0].begin, tokens[open].begin}).empty() &&
            !file_.dormant_code({tokens[0].begin, tokens[open].begin}).empty()) {
            refuse(tokens[0].begin, "the subscripts of {} depend on #if");
        }
        // Macros that are given the access may print it, or be defined otherwise when compiled.
        for (const Token& token : file_.source.code_in({reference.begin, tokens[0].begin})) {
            if (file_.macros.can_yield(token.text, {"#", "##"})) {
                refuse(tokens[0].begin, "{} is passed to a macro that quotes or pastes its text");
            }
            access.writes |= file_.macros.has_several_definitions(token.text);
        }
        return access;
    }

    void read_last_index(const Node& subscript, Access& access) const {
        constexpr long longest = 1 << 20;
        const long length = file_.macros.constant(array_.clause.lengths.back()).value_or(0);
        // Unsigned arithmetic may wrap, which keeps only remainders by powers of two.
        const bool may_wrap = std::ranges::any_of(subscript.all(), [](const Node* node) {
            return node->type().kind >= CXType_UInt && node->type().kind <= CXType_UInt128;
        });
        if (length < 1 || length > longest || (may_wrap && (length & (length - 1)) != 0)) {
            return;
        }
        if (const auto index = file_.macros.remainder(access.subscripts[0], length)) {
            access.last_index = {length, *index};
        }
    }

    const Node& read_member(const Node& element, Access& access) const {
        const Node& member = context_of(element);
        const auto found = std::ranges::find(array_.members, member.entity().name());
        if (member.kind() != CXCursor_MemberRefExpr || found == array_.members.end()) {
            refuse(access.name->begin, "a whole struct of {0} is used, but expand takes it apart; "
                                       "use one member at a time, as in {0}[i].x");
        }
        const Token* dot = &access.subscripts.back().back() + 2;
        if (*dot != "." || dot[1] != *found) {
            refuse(access.name->begin, "the member must come straight after the subscripts of {}, "
                                       "not through a macro or parentheses");
        }
        access.member = dot + 1;
        access.member_index = found - array_.members.begin();
        return member;
    }

    /// Text that the compiler did not see now may be compiled later, under other options.
    void check_every_mention() const {
        for (const Token& token : file_.source.code_in(block_)) {
            const bool hides = file_.macros.can_yield(token.text, {array_.name()});
            if ((!hides && token != array_.name()) || file_.source.is_member(token) ||
                file_.is_dead(token.begin)) {
                continue;
            }
            if (file_.syntax.is_skipped(token.begin)) {
                refuse(token.begin, "{} is used in code that #if skips, which cannot be checked; "
                                    "use a plain if, or take the choice out of the block");
            }
            // Where it means something else, such as a macro's own variable, it is left alone.
            const bool other = namesakes_.contains(token.begin);
            if (hides ? !other || file_.macros.has_several_definitions(token.text)
                      : other == accesses_.contains(token.begin)) {
                refuse(token.begin, "a use of {} is hidden in a macro or a declaration, where it "
                                    "cannot be checked");
            }
        }
    }

    const File& file_;
    const Block& block_;
    const Array& array_;
    std::map<std::size_t, Access> accesses_;
    /// Where the name is written but needs no change.
    std::set<std::size_t> namesakes_;
};

} // namespace

std::vector<Access> find_accesses(const File& file, const Block& block, const Array& array) {
    return AccessReader(file, block, array).read();
}

} // namespace crosstune::translator
