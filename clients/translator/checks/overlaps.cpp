#include "clients/translator/checks/overlaps.hpp"

#include "clients/translator/rewrite/subscripts.hpp"
#include "clients/translator/syntax/expressions.hpp"
#include "clients/translator/syntax/types.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::translator {
namespace {

class OverlapChecker {
public:
    OverlapChecker(const Surroundings& around, const Aliasing& aliasing,
                   const std::vector<Array>& transformed, Array& array)
        : around_(around), values_(around.values), file_(values_.file()), block_(values_.block()),
          aliasing_(aliasing), transformed_(transformed), array_(array),
          origin_(around.origins.of_variable(array.variable)),
          kinds_(kinds_in(array.element) | (is_byte(array.element) ? kind_text : 0)) {}

    void check() {
        check_unseen_code();
        check_threads();
        // Reading what nothing writes is harmless.
        for (const bool writes : {true, false}) {
            for (const Touch& touch : around_.touches) {
                if (touch.writes == writes && (writes || array_.may_change())) {
                    check_touch(touch);
                }
            }
        }
        check_unparsed(block_, nullptr);
        for (const Node* node : values_.calls().nodes()) {
            if (const Node* callee = values_.calls().callee_of(*node)) {
                check_unparsed(*callee, block_.holds(node->begin) ? node : block_.statement);
            }
        }
        if (std::ranges::any_of(array_.redirections, &Redirection::on_device)) {
            check_data_clauses();
        }
    }

private:
    [[nodiscard]] bool is_reachable_elsewhere() const {
        const bool is_private =
            !is_pointer(array_.variable) && !origin_.is_open &&
            !is_reference(array_.variable.type()) &&
            clang_getCursorLinkage(array_.variable.cursor()) != CXLinkage_External &&
            !values_.changes().escapes(array_.variable, *block_.statement);
        return !is_private && (aliasing_.is_exposed || aliasing_.is_obscured);
    }

    void give_up(std::size_t place, const std::string& reason) {
        array_.require(Condition::never(), place, reason);
    }

    [[nodiscard]] std::string remedy() const {
        return fmt::format("if it does not, reach {} through a restrict pointer that is declared "
                           "just before the directive",
                           array_.name());
    }

    void check_unseen_code() {
        const bool has_address =
            array_.is_restrict ? aliasing_.is_handed_out : is_reachable_elsewhere();
        const auto& nodes = values_.calls().nodes();
        const auto unseen = std::ranges::find_if(nodes, [&](const Node* node) {
            // Another thread can name a static array, where a transfer needs its address.
            return values_.calls().is_unseen(*node) &&
                   (has_address || (array_.variable.is_static() && !array_.is_restrict &&
                                    !node->entity().name().starts_with("MPI_")));
        });
        if (unseen != nodes.end()) {
            const std::string name = (*unseen)->entity().name();
            give_up(block_.holds((*unseen)->begin) ? (*unseen)->begin : block_.statement->begin,
                    fmt::format("code that this file does not show may use it during {}; {}",
                                name.empty() ? "this call" : name, remedy()));
        }
    }

    /// Copying back would undo what another thread writes to other elements meanwhile.
    void check_threads() {
        if (array_.is_restrict || !array_.is_written() ||
            !(aliasing_.is_exposed || aliasing_.is_obscured)) {
            return;
        }
        for (const Node* node : file_.syntax.root().all()) {
            if (node->kind() == CXCursor_CallExpr && node->entity().is_system() &&
                (is_one_of(node->entity().name(), {"pthread_create", "thrd_create", "async"}) ||
                 name_of(node->type()).find("thread") != std::string::npos)) {
                give_up(block_.directive->begin,
                        "the file starts threads, and another thread may use it; " + remedy());
                return;
            }
        }
    }

    /// Whether the file shows that the two may come from one object.
    [[nodiscard]] bool is_related(const Origin& other) const {
        const auto related = [&](const Entity& name) { return aliasing_.related.contains(name); };
        return std::ranges::any_of(other.names, related) ||
               std::ranges::any_of(other.variables, related) ||
               std::ranges::any_of(
                   other.variables,
                   [&](const Entity& variable) { return origin_.variables.contains(variable); }) ||
               std::ranges::any_of(other.allocations, [&](const Node* allocation) {
                   return origin_.allocations.contains(allocation);
               });
    }

    /// Whether a caller, or code that is not followed, could have made them one.
    [[nodiscard]] bool is_possible(const Origin& other) const {
        const auto is_older = [&](const Node* made) {
            return origin_.is_untraced || made == nullptr || !made->is_within(*block_.function);
        };
        const auto can_be_passed = [&](const Entity& variable) {
            const bool is_shared =
                clang_getCursorLinkage(variable.cursor()) == CXLinkage_External ||
                values_.changes().escapes(variable, file_.syntax.root());
            return !values_.calls().creates(variable) && is_shared &&
                   (variable.is_static() || is_older(file_.syntax.declaration(variable)));
        };
        const auto is_earlier = [&](const Node* allocation) {
            return is_older(allocation) &&
                   std::ranges::count(values_.calls().nodes(), allocation) == 0;
        };
        return (other.is_open && (origin_.is_untraced || is_reachable_elsewhere())) ||
               (origin_.is_open && (std::ranges::any_of(other.variables, can_be_passed) ||
                                    std::ranges::any_of(other.allocations, is_earlier)));
    }

    /// The access that it is or is a part of, if it is one of a transformed array.
    [[nodiscard]] std::pair<const Array*, const Access*> access_of(const Touch& touch) const {
        const Node* part = touch.site.node;
        while (touch.is_object && part != nullptr) {
            for (const Array& array : transformed_) {
                for (const Access& access : array.accesses) {
                    if (std::ranges::count(access.elements, part) > 0) {
                        return {&array, &access};
                    }
                }
            }
            const Node* base =
                part->children.empty() ? nullptr : &without_conversions(*part->children[0]);
            const bool is_part =
                base != nullptr && (is_array_object(*base) || !is_address(base->type()));
            part = is_part && part->is({CXCursor_MemberRefExpr, CXCursor_ArraySubscriptExpr})
                       ? base
                       : nullptr;
        }
        return {nullptr, nullptr};
    }

    Condition apart(const Extent& extent, const Facts& facts) {
        Prover& prover = values_.prover();
        const Names names{array_};
        const Condition below = prover.never_negative(
            prover.on_entry(names.begin()) - extent.address - extent.bytes, facts);
        const Condition above =
            prover.never_negative(extent.address - prover.on_entry(names.end()), facts);
        // With one side alone, the test would depend on where the allocator puts things.
        return below.is_never() || above.is_never() ? Condition::never() : either(below, above);
    }

    void check_touch(const Touch& touch) {
        const auto [owner, access] = access_of(touch);
        if (owner == &array_ || (owner != nullptr && access->checked.empty())) {
            return;
        }
        const bool related = is_related(touch.origin);
        const bool is_compatible =
            (touch.kinds & kinds_) != 0 ||
            (touch.kinds != kind_text && !file_.syntax.has_strict_aliasing());
        if (!related && (array_.is_restrict || !is_compatible || !is_possible(touch.origin))) {
            return;
        }
        const Node& node = *touch.site.node;
        const Tokens tokens = written_tokens(file_, node);
        const std::string text = is_written_out(file_, node) ? spell(tokens) : "what is used here";
        const Facts facts = values_.facts_at(touch.site);
        const auto extent = extent_of(values_, touch);
        const Condition clear = extent ? apart(*extent, facts) : Condition::never();
        const bool can_redirect = can_wrap(touch);
        if (!clear.is_never() && (around_.on_entry || !can_redirect)) {
            array_.require(clear, touch.place, text + " may lie in it");
        } else if (can_redirect) {
            redirect(touch, tokens);
        } else if (!array_.is_restrict) {
            give_up(touch.place,
                    fmt::format("{} may reach it, and cannot be checked; {}", text, remedy()));
        }
    }

    [[nodiscard]] bool can_wrap(const Touch& touch) const {
        const Node& node = *touch.site.node;
        if (!touch.is_object || touch.site.frame->caller != nullptr ||
            !is_written_out(file_, node) || clang_Cursor_isBitField(node.entity().cursor()) ||
            use_of(node, file_.syntax.is_cpp()) > Use::write) {
            return false;
        }
        const Node* closure = node.inside({CXCursor_LambdaExpr, CXCursor_CXXMethod});
        const auto quotes = [&](const Token& t) {
            return file_.macros.can_yield(t.text, {"#", "##"});
        };
        const auto declares = [](const Node* inner) {
            return clang_isDeclaration(inner->kind()) != 0;
        };
        return (closure == nullptr || !closure->is_within(*block_.statement)) &&
               std::ranges::none_of(file_.source.code_in({node.begin, node.written_begin()}),
                                    quotes) &&
               !varies_with_options(file_, node) && std::ranges::none_of(node.all(), declares);
    }

    void redirect(const Touch& touch, Tokens tokens) {
        const bool on_device = is_offloaded(around_.constructs, tokens[0].begin);
        const auto same_text = [&](const Redirection& other) {
            return spell(other.object) == spell(tokens) &&
                   file_.source.line_of(other.object[0].begin) ==
                       file_.source.line_of(tokens[0].begin);
        };
        const auto twin = std::ranges::find_if(array_.redirections, same_text);
        // Both sides of an atomic update must be written alike. Writes are found first.
        const bool writes = touch.writes || (twin != array_.redirections.end() && twin->writes);
        if (std::ranges::none_of(array_.redirections, [&](const Redirection& other) {
                return other.object.data() == tokens.data() && other.object.size() == tokens.size();
            })) {
            array_.redirections.push_back({tokens, writes, on_device});
        }
    }

    /// A word that other options would bring in has no tree, so it may do anything with a pointer.
    void check_unparsed(const Range& code, const Node* call) {
        for (const Token& token : file_.source.code_in(code)) {
            const bool skipped = file_.syntax.is_skipped(token.begin);
            if (skipped ? file_.is_dead(token.begin)
                        : file_.macros.has_one_definition(token.text)) {
                continue;
            }
            std::vector<Token> words = file_.macros.reach(token.text);
            if (skipped && !file_.source.is_member(token)) {
                words.push_back(token);
            }
            for (const Token& word : words) {
                if (may_lead_to_array(word, token.begin, call != nullptr)) {
                    const auto [before, after] = file_.lines_around(code, token.begin);
                    array_.requirements.push_back(
                        {Condition::never(), call != nullptr ? call->begin : token.begin,
                         fmt::format("{} may reach it in code that depends on #if; {}", word.text,
                                     remedy()),
                         before, after});
                }
            }
        }
    }

    [[nodiscard]] bool may_lead_to_array(const Token& word, std::size_t offset,
                                         bool in_callee) const {
        const auto entity = word.is_word() ? file_.syntax.look_up(word.text, offset) : std::nullopt;
        if (!entity || !entity->is_variable() || *entity == array_.variable || array_.is_restrict ||
            is_restrict(*entity) || (kinds_behind(entity->type()) & kinds_) == 0 ||
            (is_address(entity->type()) && is_byte(element_of(entity->type())))) {
            return false;
        }
        if (!is_pointer(*entity) && !holds_address(entity->type())) {
            // A declared array is compared with the section as a whole.
            return false;
        }
        const bool reads_only = is_address(entity->type()) && !array_.may_change() &&
                                clang_isConstQualifiedType(element_of(entity->type()));
        Origin origin = around_.origins.of_variable(*entity);
        origin.is_open |= !is_pointer(*entity) || (in_callee && !entity->is_static());
        return !reads_only && (is_related(origin) || is_possible(origin));
    }

    /// A device with its own memory cannot redirect, so what is moved there must be apart.
    void check_data_clauses() {
        for (const Construct& construct : around_.constructs) {
            if (!block_.holds(construct.begin) || !(construct.offloads() || construct.is_data())) {
                continue;
            }
            for (const ConstructClause& clause : construct.clauses) {
                const std::string& name = clause.name->text;
                if (name == "map" || name.find("copy") != std::string::npos ||
                    name.find("create") != std::string::npos) {
                    for (const Tokens item :
                         split_at(split_at(clause.arguments, ":").back(), ",")) {
                        check_moved(item);
                    }
                }
            }
        }
    }

    void check_moved(Tokens item) {
        const auto open = std::find(item.begin(), item.end(), "[");
        if (item.empty() || open == item.end() ||
            std::ranges::count(transformed_, item[0].text, &Array::name) > 0) {
            return;
        }
        Tokens rest(open, item.end());
        const std::vector<Section> sections = take_sections(rest);
        Condition clear = Condition::never();
        if (rest.empty() && !sections.empty() && !sections[0].length.empty() &&
            values_.changes().keeps_value(item)) {
            const std::string base = "(" + spell({item.begin(), open}) + ")";
            const Polynomial size = values_.prover().on_entry("sizeof(" + base + "[0])", true);
            clear = apart({values_.prover().on_entry("(unsigned long)" + base) +
                               values_.number(sections[0].start) * size,
                           values_.number(sections[0].length) * size},
                          {});
        }
        array_.require(either({Names{array_}.shared()}, clear), item[0].begin,
                       spell(item) + " goes to a device, and may lie in it");
    }

    const Surroundings& around_;
    Values& values_;
    const File& file_;
    const Block& block_;
    const Aliasing& aliasing_;
    const std::vector<Array>& transformed_;
    Array& array_;
    Origin origin_;
    unsigned kinds_;
};

} // namespace

void check_overlaps(const Surroundings& around, const Aliasing& aliasing,
                    const std::vector<Array>& transformed, Array& array) {
    OverlapChecker(around, aliasing, transformed, array).check();
}

} // namespace crosstune::translator
