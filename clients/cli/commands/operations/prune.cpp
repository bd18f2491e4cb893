#include "clients/cli/options/connection.hpp"
#include "clients/cli/output/terminal.hpp"
#include "schema/json/wire.hpp"
#include "schema/reports/upkeep.hpp"
#include "system/errors.hpp"

#include <fmt/core.h>

namespace crosstune::cli {
namespace {

struct PruneOptions {
    PruneRequest request;
    ConnectionOptions connection;
};

ExitCode run(PruneOptions& options, const std::stop_token& stop) {
    const auto server = options.connection.connect(true);
    PruneRequest& request = options.request;
    PruneReport all{.next = 0};
    for (ProgressLine line; all.next;) {
        if (stop.stop_requested()) {
            throw Interrupted();
        }
        request.after = *all.next;
        const auto part =
            decode<PruneReport>(server->call({"POST", "/v1/prunings", encode(request)}, stop));
        all = {part.before, all.removed + part.removed, all.busy + part.busy, part.next};
        if (all.next) {
            line.show("pruning", ": " + counted(all.removed, "measurement"));
        }
    }
    if (all.busy > 0) {
        note(fmt::format("{} series {} left alone", all.busy,
                         all.busy == 1 ? "is being tuned, and was" : "are being tuned, and were"));
    }
    print(options.connection.json
              ? encode(all, 2)
              : fmt::format("{} {} from before {}", request.dry_run ? "would remove" : "removed",
                            counted(all.removed, "measurement"), all.before));
    return ExitCode::done;
}

} // namespace

Subcommand prune_command() {
    const auto o = std::make_shared<PruneOptions>();
    return {
        Topic::service, "prune", "Remove old measurements that no best or matrix rests on",
        o->connection.after(
            {{"--before", "WHEN", "A date (2026-01-31) or an age (90d)", &o->request.before, true},
             {"--kernel", "NAME", "Only this kernel, or NAME@HASH", &o->request.kernel},
             {"--dry-run", "", "Count, and remove nothing", &o->request.dry_run}}),
        [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
