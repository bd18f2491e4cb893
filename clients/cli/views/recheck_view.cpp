#include "clients/cli/views/recheck_view.hpp"

#include "clients/cli/views/views.hpp"

#include <fmt/core.h>

namespace crosstune::cli {

std::string outcome_text(const Recheck& recheck) {
    if (!recheck.checked_at) {
        return "stale since " + recheck.noticed_at;
    }
    if (!recheck.slowdown) {
        return "checked again " + *recheck.checked_at;
    }
    return fmt::format("slower: {:.2f} times the earlier {}, found {}", *recheck.slowdown,
                       time_text(recheck.earlier_time_ns.value_or(0)), *recheck.checked_at);
}

void print_rechecks(const std::vector<Recheck>& rechecks) {
    if (rechecks.empty()) {
        return;
    }
    std::vector<TableRow> table{{"best of", "platform", "state", "what changed"}};
    for (const Recheck& recheck : rechecks) {
        table.push_back({title_of(recheck.kernel, recheck.version, recheck.problem),
                         recheck.platform, outcome_text(recheck), join(recheck.changes, "; ")});
    }
    print();
    print(table_document(table));
}

} // namespace crosstune::cli
