#include "clients/translator/rewrite/data_clauses.hpp"

#include "clients/translator/checks/bounds.hpp"
#include "clients/translator/rewrite/subscripts.hpp"
#include "clients/translator/syntax/types.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

namespace crosstune::translator {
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
    ClauseRewriter(Values& values, Array& array, Edits& edits)
        : values_(values), file_(values.file()), block_(values.block()), array_(array),
          edits_(edits), whole_(fmt::format("{0}[0:{0}_size]", array.copy)) {}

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
        const bool redirects = std::ranges::any_of(array_.redirections, [&](const auto& each) {
            return construct.holds(each.object[0].begin);
        });
        if ((used || redirects) && !construct.is_data() && !construct.has_word({"transform"})) {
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

    /// The first mention of the array, other than one that only takes its size; or null.
    [[nodiscard]] const Token* find_use(Tokens tokens) const {
        for (const Token* found = find_name(tokens, array_.name()); found != nullptr;
             found = find_name({found + 1, &tokens.back() + 1}, array_.name())) {
            if (found == tokens.data()) {
                return found;
            }
            const Token* before = found - 1;
            while (before != tokens.data() && is_one_of(before->text, {"(", "*"})) {
                --before;
            }
            const bool counts = is_one_of(before->text, {"size", "ssize"}) ||
                                file_.macros.can_yield(before->text, {"sizeof"});
            if (*before != "sizeof" && (!counts || before[1] != "(")) {
                return found;
            }
        }
        return nullptr;
    }

    [[nodiscard]] bool names_array(const Construct& construct) const {
        const auto meant = file_.syntax.look_up(array_.name(), construct.begin);
        const bool shadowed = meant && *meant != array_.variable &&
                              (!block_.holds(construct.begin) ||
                               meant != file_.syntax.look_up(array_.name(), block_.begin));
        return !shadowed && std::ranges::any_of(construct.clauses, [&](const auto& clause) {
            return find_use(clause.arguments) != nullptr;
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
            const Token* mention = find_use(item);
            if (mention == nullptr) {
                continue;
            }
            Tokens rest = item.subspan(1);
            const std::vector<Section> sections = take_sections(rest);
            if (construct.has_word({"transform"})) {
                refuse(mention->begin, "is already transformed by the directive around this one");
            }
            if (!understood || mention != item.data() || !rest.empty() ||
                find_use(item.subspan(1)) != nullptr) {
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
    void check_extent(const Token& mention, Motion motion, const std::vector<Section>& sections) {
        if (motion == Motion::present || (motion != Motion::from_device && !array_.is_written())) {
            return;
        }
        // Compilers take the extents of a parameter from its declaration too.
        const CXType type = without_reference(array_.variable.type());
        const bool is_sized_array = is_array(type) && type.kind != CXType_IncompleteArray;
        const bool has_shape = sections.size() <= array_.clause.sections.size() &&
                               (!sections.empty() || is_sized_array);
        Condition whole = has_shape ? Condition::always() : Condition::never();
        for (std::size_t d = 0; has_shape && d < sections.size(); ++d) {
            whole = both(whole, covers(sections[d], d));
        }
        if (whole.is_never()) {
            refuse(mention.begin,
                   "may be moved only in part here, and a part is scattered in the "
                   "new layout; give the section that the transform directive gives");
        }
        array_.require(whole, mention.begin, "this clause moves only a part of its section");
    }

    Condition covers(const Section& moved, std::size_t d) {
        const Changes& changes = values_.changes();
        if (!moved.has_colon || !changes.keeps_value(moved.start) ||
            !changes.keeps_value(moved.length) || (moved.length.empty() && !array_.has_extent(d))) {
            return Condition::never();
        }
        const auto [moved_start, moved_length] = values_of(values_, array_, d, moved);
        const auto [start, length] = values_of(values_, array_, d, array_.clause.sections[d]);
        Prover& prover = values_.prover();
        return both(prover.never_negative(start - moved_start, {}),
                    moved.length.empty()
                        ? Condition::always()
                        : prover.never_negative(moved_start + moved_length - start - length, {}));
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

    Values& values_;
    const File& file_;
    const Block& block_;
    Array& array_;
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

void rewrite_data_clauses(Values& values, const std::vector<Construct>& constructs, Array& array,
                          Edits& edits) {
    ClauseRewriter rewriter(values, array, edits);
    rewriter.check_outside(constructs);
    for (const Construct& construct : constructs) {
        if (values.block().holds(construct.begin)) {
            rewriter.rewrite(construct, Names{array}.scalars());
        }
    }
    rewriter.check_released();
}

} // namespace crosstune::translator
