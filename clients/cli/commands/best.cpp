#include "clients/cli/best_look_up.hpp"
#include "clients/cli/connection.hpp"
#include "clients/cli/conversion_view.hpp"
#include "clients/cli/views.hpp"
#include "schema/wire.hpp"

#include <fmt/core.h>

namespace crosstune::cli {
namespace {

struct BestOptions {
    SubjectOptions subject;
    std::string platform;
    ConnectionOptions connection;
};

void print_best(const BestReport& best) {
    print(
        fmt::format("{} on {}", title_of(best.kernel, best.version, best.problem), best.platform));
    print("  settings  " + to_text(best.settings));
    if (!best.time_ns) {
        print("  match     default: this version has no best here for this problem; `crosstune "
              "sweep` finds one");
        return;
    }
    print("  match     " + to_text(best.match) +
          (best.measured_at ? ", measured " + *best.measured_at : ""));
    const auto& interval = best.time_interval_ns;
    print("  time      " + time_text(*best.time_ns) +
          (interval ? fmt::format(" (95%: {} to {})", time_text(interval->low),
                                  time_text(interval->high))
                    : ""));
    if (best.gain) {
        print("  gain      " + gain_text(best.gain, best.gain_interval) + " over the default");
    }
    if (best.conversion) {
        print("  convert   " + conversion_text(*best.conversion));
    }
    for (const Settings& tie : best.near_ties) {
        print("  near-tie  " + to_text(tie));
    }
    if (best.verified_by == "default") {
        print("  verified  only against the default settings' output, which is weaker than a "
              "reference");
    }
}

ExitCode run(const BestOptions& options, const std::stop_token& stop) {
    const auto server = options.connection.connect();
    Query query = options.subject.query();
    query["platform"] = options.platform;
    const BestReport best = look_up_best(*server, query, stop);
    if (options.connection.json) {
        print(encode(best, 2));
    } else {
        print_best(best);
    }
    return ExitCode::done;
}

} // namespace

Subcommand best_command() {
    const auto o = std::make_shared<BestOptions>();
    return {Topic::tuning, "best", "Show a kernel's best settings on a platform",
            o->connection.after(
                {o->subject.kernel_option(),
                 {"--platform", "P", "A name, part of one, or a compiler", &o->platform, true},
                 o->subject.problem_option()}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
