#include "server/queries/misses.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/results/best.hpp"
#include "server/queries/results/selection.hpp"
#include "server/queries/settings_files/outline.hpp"
#include "system/dates.hpp"
#include "tuner/kernel/backends.hpp"
#include "tuner/lookup/nearness.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::queries {
namespace {

/// An application whose sizes never repeat would otherwise fill the file.
constexpr std::int64_t most_stored = 10'000;

/// Fills in what the database knows. Returns false if a sweep has nothing to add, or cannot.
bool resolve(store::Connection& db, const PlatformDescription& wanted,
             const std::vector<PlatformDescription>& platforms, OpenMiss& miss) {
    std::vector<std::string> tuned;
    try {
        const Selection selection = find_selection(db, miss.kernel, miss.problem);
        if (selection.stored.is_imported()) {
            return false;
        }
        // A client that has no file yet takes any kernel to run on its host.
        if (wanted.backend != Backend::unknown &&
            !runs_on(kernel_on(selection.stored.kernel, wanted.backend).language, wanted.backend)) {
            return false;
        }
        miss.kernel = selection.stored.kernel.name;
        miss.version = selection.stored.version;
        miss.superseded = store::find_kernel(db, miss.kernel).id != selection.stored.id;
        miss.problem = selection.problem;
        for (const store::Series& series : selection.series) {
            const PlatformDescription* meant =
                lookup::recognise(wanted, platforms, {series.platform.name});
            if (meant != nullptr && meant->name == series.platform.name &&
                best_of(db, selection.stored, series)) {
                tuned.push_back(series.platform.name);
            }
        }
    } catch (const NotFound&) {
        miss.version.clear(); // It may be in the suite, or be submitted later.
    } catch (const InputError&) {
        return false; // It names a size that the kernel lacks.
    }
    const PlatformDescription* known = lookup::recognise(wanted, platforms, tuned);
    miss.platform = lookup::title_of(known == nullptr ? wanted : *known);
    miss.platform_known = known != nullptr;
    return known == nullptr || !contains(tuned, known->name);
}

} // namespace

void store_misses(store::Connection& db, const MissBatch& batch, std::int64_t now_ms) {
    if (batch.misses.size() > max_batch_items) {
        throw InputError(fmt::format("misses: send at most {} at a time", max_batch_items));
    }
    for (std::size_t i = 0; i < batch.misses.size(); ++i) {
        const Miss& miss = batch.misses[i];
        try {
            check_miss(miss);
        } catch (const InputError& error) {
            throw InputError(fmt::format("misses[{}]: {}", i, error.what()));
        }
        db.run(R"(
            INSERT INTO misses VALUES (?, ?, ?, 1, ?)
            ON CONFLICT DO UPDATE SET reports = reports + 1, reported_ms = excluded.reported_ms)",
               miss.kernel, to_text(miss.problem), encode(miss.platform), now_ms);
    }
    db.run(R"(
        DELETE FROM misses WHERE (kernel, problem, platform) IN (
            SELECT kernel, problem, platform FROM misses
            ORDER BY reported_ms DESC LIMIT -1 OFFSET ?))",
           most_stored);
}

OpenMisses open_misses(store::Connection& db) {
    const std::vector<PlatformDescription> platforms = platform_descriptions(db);
    // Reports that spell one question differently are one miss.
    std::map<std::tuple<std::string, std::string, Problem, std::string>, OpenMiss> merged;
    store::Rows rows = db.query(
        "SELECT kernel, problem, platform, reports, reported_ms FROM misses ORDER BY reported_ms");
    while (rows.next()) {
        OpenMiss miss{.kernel = rows.text(0),
                      .problem = parse_problem(rows.text(1)),
                      .reports = rows.integer(3),
                      .reported_at = timestamp_text(rows.integer(4))};
        if (resolve(db, decode<PlatformDescription>(rows.text(2)), platforms, miss)) {
            OpenMiss& all = merged[{miss.kernel, miss.version, miss.problem, miss.platform}];
            miss.reports += all.reports;
            all = std::move(miss);
        }
    }
    OpenMisses open;
    for (auto& [question, miss] : merged) {
        open.misses.push_back(std::move(miss));
    }
    std::ranges::sort(open.misses, [](const OpenMiss& a, const OpenMiss& b) {
        return std::tie(b.reports, a.kernel, a.version, a.problem, a.platform) <
               std::tie(a.reports, b.kernel, b.version, b.problem, b.platform);
    });
    return open;
}

} // namespace crosstune::queries
