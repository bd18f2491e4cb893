#include "clients/transform/data_clauses.hpp"

#include "clients/transform/types.hpp"
#include "clients/transform/use.hpp"
#include "schema/text.hpp"

#include <fmt/core.h>

namespace crosstune::transform {
namespace {

enum class Motion : unsigned char { other, shared, present, to_device, both_ways, from_device };

/// What a clause does with the items of its list. Storage made or freed with no transfer counts as
/// `from_device`: a part of an array cannot be widened to the whole in either.
Motion motion_of(const Construct& construct, const std::string& clause, Tokens modifiers) {
    if (construct.family == "omp") {
        const auto has = [&](const char* word) { return find_name(modifiers, word) != nullptr; };
        if (clause == "map" && !has("mapper") && !has("iterator")) {
            return has("to") ? Motion::to_device
                   : has("from") || has("alloc") || has("release") || has("delete")
                       ? Motion::from_device
                       : Motion::both_ways;
        }
        return clause == "shared" ? Motion::shared
               : clause == "to"   ? Motion::to_device
               : clause == "from" ? Motion::from_device
                                  : Motion::other;
    }
    std::string_view name = clause;
    name.remove_prefix(name.starts_with("present_or_")                            ? 11
                       : name.starts_with("pcopy") || name.starts_with("pcreate") ? 1
                                                                                  : 0);
    if (construct.family != "acc") {
        return Motion::other;
    }
    return is_one_of(name, {"present", "no_create"})                          ? Motion::present
           : is_one_of(name, {"copyin", "device"})                            ? Motion::to_device
           : name == "copy"                                                   ? Motion::both_ways
           : is_one_of(name, {"copyout", "create", "delete", "self", "host"}) ? Motion::from_device
                                                                              : Motion::other;
}

class ClauseRewriter {
public:
    ClauseRewriter(const File& file, const Block& block, const Array& array, Edits& edits)
        : file_(file), block_(block), array_(array), edits_(edits),
          whole_(fmt::format("{0}[0:{0}_size]", array.copy)) {}

    /// A device that already holds the array may hold newer values than those that are copied.
    void check_outside(const std::vector<Construct>& constructs) const {
        const Construct* holder = nullptr;
        for (const Construct& construct : constructs) {
            if (construct.begin >= block_.directive->begin || !construct.is_parallel_model() ||
                !names_array(construct)) {
                continue;
            }
            const bool lasting =
                construct.has_word({"declare", "threadprivate"}) ||
                (construct.has_word({"enter"}) && block_.function->holds(construct.begin));
            if (lasting || (construct.is_data() && construct.holds(block_.begin))) {
                holder = &construct;
            } else if (construct.has_word({"exit"}) && holder && holder->has_word({"enter"})) {
                holder = nullptr;
            }
        }
        if (holder != nullptr) {
            refuse(array_.clause.array.begin,
                   fmt::format("is given to a device or to threads on line {}, before it is "
                               "transformed; move that directive into the block",
                               file_.source.line_of(holder->begin)));
        }
    }

    void rewrite(const Construct& construct, const std::vector<std::string>& scalars) {
        mapped_here_ = shared_here_ = false;
        check_macros(construct);
        if (names_array(construct)) {
            for (const ConstructClause& clause : construct.clauses) {
                rewrite_clause(construct, clause);
            }
        }
        const bool used = std::ranges::any_of(array_.accesses, [&](const Access& access) {
            return construct.holds(access.name->begin);
        });
        if (used && !construct.is_data() && !construct.has_word({"transform"})) {
            add_clauses(construct, scalars);
        }
    }

    void check_released() const {
        if (entered_ != nullptr) {
            refuse(entered_->begin, "stays on the device after the block, which frees its copy; "
                                    "add the matching exit data to the block");
        }
    }

private:
    [[noreturn]] void refuse(std::size_t offset, const std::string& reason) const {
        file_.source.refuse(offset, array_.name() + " " + reason);
    }

    [[nodiscard]] bool names_array(const Construct& construct) const {
        const auto meant = file_.syntax.look_up(array_.name(), construct.begin);
        const bool shadowed = meant && *meant != array_.variable &&
                              (!block_.holds(construct.begin) ||
                               meant != file_.syntax.look_up(array_.name(), block_.begin));
        return !shadowed && std::ranges::any_of(construct.clauses, [&](const auto& clause) {
            return find_name(clause.arguments, array_.name()) != nullptr;
        });
    }

    void check_macros(const Construct& construct) const {
        for (const Token& token : construct.line->tokens) {
            if (file_.macros.can_yield(token.text, {array_.name()})) {
                refuse(token.begin, "is hidden in a macro; write it out in the directive");
            }
        }
    }

    void rewrite_clause(const Construct& construct, const ConstructClause& clause) {
        const std::vector<Tokens> parts = split_at(clause.arguments, ":");
        const Motion motion =
            motion_of(construct, clause.name->text, parts.size() > 1 ? parts[0] : Tokens());
        const bool understood = motion != Motion::other && !construct.has_word({"declare"});
        for (const Tokens item : split_at(understood ? parts.back() : clause.arguments, ",")) {
            const Token* mention = find_name(item, array_.name());
            if (mention == nullptr) {
                continue;
            }
            Tokens rest = item.subspan(1);
            const std::vector<Section> sections = take_sections(rest);
            if (construct.has_word({"transform"})) {
                refuse(mention->begin, "is already transformed by the directive around this one");
            }
            if (!understood || mention != item.data() || !rest.empty() ||
                find_name(item.subspan(1), array_.name()) != nullptr) {
                refuse(mention->begin,
                       fmt::format("cannot be rewritten in this {} clause", clause.name->text));
            }
            if (motion == Motion::shared) {
                shared_here_ = true;
                edits_.replace(*mention, array_.copy);
                continue;
            }
            check_extent(*mention, motion, sections);
            track_presence(construct, *mention, motion);
            edits_.replace({item.front().begin, item.back().end}, whole_);
        }
    }

    /// A part of the array is scattered over the copy, so only the whole copy can be moved.
    void check_extent(const Token& mention, Motion motion,
                      const std::vector<Section>& sections) const {
        bool whole = sections.size() <= array_.clause.sections.size() &&
                     (!sections.empty() || !is_pointer(array_.variable));
        for (std::size_t d = 0; whole && d < sections.size(); ++d) {
            whole = covers(sections[d], array_.clause.sections[d], d);
        }
        const bool harmless =
            motion == Motion::present || (motion != Motion::from_device && !array_.is_written());
        if (!whole && !harmless) {
            refuse(mention.begin,
                   "may be moved only in part here, and a part is scattered in the "
                   "new layout; give the section that the transform directive gives");
        }
    }

    [[nodiscard]] bool covers(const Section& outer, const Section& inner, std::size_t d) const {
        const auto [outer_start, outer_length] = bounds_of(file_.macros, outer);
        const auto [start, length] = bounds_of(file_.macros, inner);
        if (!outer.has_colon) {
            return false;
        }
        if (outer_start == 0 && array_.has_extent(d) &&
            (outer.length.empty() || (outer_length && outer_length == declared_extent(d)))) {
            return true;
        }
        if (outer_start && outer_length && start && length) {
            return *outer_start <= *start && *start + *length <= *outer_start + *outer_length;
        }
        return ((start && start == outer_start) || same_value(outer.start, inner.start)) &&
               ((length && length == outer_length) || same_value(outer.length, inner.length));
    }

    [[nodiscard]] long declared_extent(std::size_t dimension) const {
        CXType type = without_reference(array_.variable.type());
        for (std::size_t d = 0; d < dimension; ++d) {
            type = element_of(type);
        }
        return static_cast<long>(clang_getArraySize(type));
    }

    /// The same text, of names that the block neither declares nor changes.
    [[nodiscard]] bool same_value(Tokens a, Tokens b) const {
        std::set<std::string> names;
        for (const Token& token : a) {
            names.insert(token.text);
            for (const Token& inner : file_.macros.reach(token.text)) {
                names.insert(inner.text);
            }
        }
        const auto changes = [&](const Node* node) {
            return node->is({CXCursor_VarDecl, CXCursor_DeclRefExpr, CXCursor_MemberRefExpr}) &&
                   names.contains(node->entity().name()) && !node->entity().is_function() &&
                   (node->kind() == CXCursor_VarDecl ||
                    use_of(*node, file_.syntax.is_cpp()) != Use::read);
        };
        return std::ranges::equal(a, b, {}, &Token::text, &Token::text) &&
               std::ranges::none_of(block_.nodes, changes);
    }

    void track_presence(const Construct& construct, const Token& mention, Motion motion) {
        mapped_here_ = true;
        if (motion == Motion::present || construct.has_word({"update", "exit"})) {
            if (construct.clause("if_present") == nullptr) {
                check_present(construct, mention.begin);
            }
            entered_ = construct.has_word({"exit"}) ? nullptr : entered_;
        } else if (construct.has_word({"enter"})) {
            entered_ = &mention;
        } else {
            regions_.push_back(construct);
        }
        ever_entered_ |= entered_ != nullptr;
    }

    void check_present(const Construct& construct, std::size_t offset) const {
        if (!ever_entered_ && std::ranges::none_of(regions_, [&](const Range& region) {
                return region.holds(construct.begin);
            })) {
            refuse(offset, "is expected on the device, but its copy is not put there; map it "
                           "inside the block");
        }
    }

    /// The copy is a pointer, whose size a compiler cannot guess, and its strides are new names.
    void add_clauses(const Construct& construct, std::vector<std::string> scalars) {
        const ConstructClause* defaults = construct.clause("default");
        const std::string policy = defaults != nullptr ? spell(defaults->arguments) : "";
        const bool is_acc = construct.family == "acc";
        std::string added;
        if (construct.offloads() && !mapped_here_) {
            if (policy == "present") {
                check_present(construct, defaults->name->begin);
            }
            added +=
                is_acc ? fmt::format(" {}({})", array_.is_written() ? "copy" : "copyin", whole_)
                       : fmt::format(" map({}: {})", array_.is_written() ? "tofrom" : "to", whole_);
        }
        const bool strict = is_one_of(policy, {"none", "private"});
        if (strict || construct.clause("defaultmap") != nullptr) {
            if (!is_acc && strict && !shared_here_) {
                added += fmt::format(" shared({})", array_.copy);
            }
            scalars.push_back(array_.copy + "_size");
            added +=
                fmt::format(" {}({})", construct.has_word({"kernels"}) ? "copyin" : "firstprivate",
                            join(scalars));
        }
        edits_.insert(construct.name_end, added);
    }

    const File& file_;
    const Block& block_;
    const Array& array_;
    Edits& edits_;
    std::string whole_;
    /// The constructs so far that put the copy on the device.
    std::vector<Range> regions_;
    /// In an `enter data` that no `exit data` has followed yet.
    const Token* entered_ = nullptr;
    bool ever_entered_ = false;
    bool mapped_here_ = false;
    bool shared_here_ = false;
};

} // namespace

void rewrite_data_clauses(const File& file, const std::vector<Construct>& constructs,
                          const Block& block, const Array& array,
                          const std::vector<std::string>& scalars, Edits& edits) {
    ClauseRewriter rewriter(file, block, array, edits);
    rewriter.check_outside(constructs);
    for (const Construct& construct : constructs) {
        if (block.holds(construct.begin)) {
            rewriter.rewrite(construct, scalars);
        }
    }
    rewriter.check_released();
}

} // namespace crosstune::transform
