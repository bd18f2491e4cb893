#include "server/imports/import.hpp"

#include "schema/wire.hpp"
#include "server/imports/imported_series.hpp"
#include "server/queries/records.hpp"
#include "server/store/kernels.hpp"
#include "server/store/platforms.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune {
namespace {

/// `@` would read as a version, and a comma as a list of platforms.
std::string plain_name(const std::string& name, char reserved) {
    std::vector<std::string> parts = split(name, reserved);
    std::ranges::transform(parts, parts.begin(), trim);
    return trim(join(parts, " "));
}

/// Returns whether it was new.
bool add_if_new(Connection& db, std::int64_t series, const ResultRow& row, std::int64_t context) {
    const std::string settings = encode(row.settings);
    const std::string status = to_text(row.status);
    const double time_ns = row.status == Status::ok ? row.time_ns : 0;
    if (db.integer("SELECT 1 FROM measurements WHERE series = ? AND settings = ? AND status = ? "
                   "AND time_ns IS nullif(?, 0) AND measured_ms = ?",
                   series, settings, status, time_ns, row.measured_at_ms) != 0) {
        return false;
    }
    db.run(
        "INSERT INTO measurements (series, settings, status, time_ns, measured_ms, samples_ns, "
        "message, context, limit_compiling, load) VALUES (?, ?, ?, nullif(?, 0), ?, ?, ?, ?, 0, 0)",
        series, settings, status, time_ns, row.measured_at_ms, pack_samples(row.samples_ns),
        row.message, context);
    return true;
}

class Importer {
public:
    Importer(Connection& db, const ImportOptions& options)
        : db_(db), options_(options), report_{.file = options.file} {}

    void add(const ResultRow& row) {
        auto target =
            targets_.find(std::tie(row.kernel, row.platform, row.problem, row.unit, row.backend));
        if (target == targets_.end()) {
            target =
                targets_
                    .emplace(Origin{row.kernel, row.platform, row.problem, row.unit, row.backend},
                             open_target(row))
                    .first;
        }
        const bool is_new = add_if_new(db_, target->second.series, row, target->second.context);
        ++(is_new ? report_.imported : report_.known);
        entries_[target->second.series].imported += is_new ? 1 : 0;
    }

    ImportedFile finish(const ReadSummary& summary, std::int64_t now_ms) {
        report_.format = summary.format;
        report_.warnings.insert(report_.warnings.end(), summary.warnings.begin(),
                                summary.warnings.end());
        for (const auto& [id, entry] : entries_) {
            const Series series = load_series(db_, id);
            if (entry.imported > 0) {
                refresh_imported(db_, series);
            }
            // The kernel may just have joined another application, on every platform.
            for (const Series& sibling : options_.application.empty()
                                             ? std::vector{series}
                                             : series_of(db_, series.kernel, series.problem)) {
                note_record(db_, sibling, now_ms);
            }
            report_.series.push_back(entry);
        }
        return report_;
    }

private:
    using Origin =
        std::tuple<std::string, std::string, Problem, std::string, std::optional<Backend>>;
    struct Target {
        std::int64_t series;
        std::int64_t context;
    };

    /// The option's name, or else the file's.
    std::string choose_name(const char* what, const std::string& given, const std::string& stated,
                            char reserved) {
        const std::string name = plain_name(given.empty() ? stated : given, reserved);
        if (name.empty()) {
            throw InputError(
                fmt::format("{0}: the file does not name its {1}; give it with --{1} NAME",
                            options_.file, what));
        }
        // One name for several would mix results that cannot be compared.
        const std::string& first = first_stated_.try_emplace(what, stated).first->second;
        if (!given.empty() && stated != first) {
            throw InputError(fmt::format(
                R"({0}: the file has results for "{2}" and "{3}", so --{1} cannot name them)",
                options_.file, what, first, stated));
        }
        return name;
    }

    void warn(const std::string& text) {
        if (const std::string warning = options_.file + ": " + text;
            !contains(report_.warnings, warning)) {
            report_.warnings.push_back(warning);
        }
    }

    bool has_other_parameters(const ResultRow& row, std::int64_t kernel, const Problem& problem) {
        bool any = false;
        for (const Series& series : series_of(db_, kernel, problem)) {
            if (const auto best = imported_best(db_, series.id)) {
                if (keys_of(best->settings) == keys_of(row.settings)) {
                    return false;
                }
                any = true;
            }
        }
        return any;
    }

    Problem choose_problem(const ResultRow& row, std::int64_t kernel, std::int64_t platform) {
        if (!options_.problem.empty()) {
            choose_name("problem", "given", to_text(row.problem), ' ');
            return options_.problem;
        }
        if (!row.problem.empty()) {
            return row.problem;
        }
        // A file that has been here before goes where it went then.
        Rows seen = db_.query("SELECT s.problem FROM series s JOIN measurements m ON m.series = "
                              "s.id WHERE s.kernel = ? "
                              "AND s.platform = ? AND m.settings = ? AND m.time_ns IS nullif(?, 0) "
                              "AND m.measured_ms = ? ORDER BY s.problem",
                              kernel, platform, encode(row.settings),
                              row.status == Status::ok ? row.time_ns : 0, row.measured_at_ms);
        if (seen.next()) {
            return parse_problem(seen.text(0));
        }
        const std::vector<Problem> known = problems_of(db_, kernel);
        if (known.size() == 1 && !known.front().empty() &&
            !has_other_parameters(row, kernel, known.front())) {
            warn(fmt::format("the file gives no problem size, so it joins the kernel's only one, "
                             "{}; --problem says otherwise",
                             to_text(known.front())));
            return known.front();
        }
        if (!known.empty() && !known.front().empty()) {
            warn("the file gives no problem size, and the kernel has others; ask for these results "
                 "with --problem none");
        }
        return {};
    }

    void warn_of_similar(const std::string& name) {
        for (const Platform& other :
             platform_id(db_, name) == 0 ? list_platforms(db_, 0) : std::vector<PlatformEntry>{}) {
            if (name.size() > 2 &&
                lower_case(other.name).find(lower_case(name)) != std::string::npos) {
                warn(fmt::format(
                    R"("{}" is a new platform; if it is "{}", `crosstune alias` joins them)", name,
                    other.name));
            }
        }
    }

    Target open_target(const ResultRow& row) {
        const std::string kernel_name = choose_name("kernel", options_.kernel, row.kernel, '@');
        const std::string platform_name =
            choose_name("platform", options_.platform, row.platform, ',');
        const std::int64_t kernel = store_imported_kernel(db_, kernel_name, options_.application);
        if (find_kernel(db_, kernel_name).id != kernel) {
            warn(fmt::format("{0} was also swept here; the imported results are {0}@{1}",
                             kernel_name, imported_version));
        }
        warn_of_similar(platform_name);
        const std::int64_t platform =
            store_imported_platform(db_, platform_name, row.backend, options_.device_class);
        const Series series = load_series(
            db_, ensure_series(db_, kernel, choose_problem(row, kernel, platform), platform));
        if (has_other_parameters(row, kernel, series.problem)) {
            warn(fmt::format("its parameters differ from those already known for {}; if it is "
                             "another kernel, it needs its own --kernel NAME",
                             kernel_name));
        }
        entries_.try_emplace(series.id,
                             ImportedSeries{kernel_name, series.problem, series.platform.name});
        return {series.id, store_context(db_, {{"imported_from", options_.file},
                                               {"unit", row.unit},
                                               {"device", row.platform}})};
    }

    Connection& db_;
    const ImportOptions& options_;
    ImportedFile report_;
    std::map<Origin, Target, std::less<>> targets_;
    std::map<std::int64_t, ImportedSeries> entries_;
    std::map<std::string, std::string> first_stated_;
};

void move_series(Connection& db, const Series& from, std::int64_t platform, std::int64_t now_ms) {
    const Series to = load_series(db, ensure_series(db, from.kernel, from.problem, platform));
    db.run(
        "INSERT INTO measurements (series, settings, status, time_ns, samples_ns, message, "
        "limit_compiling, context, load, measured_ms) SELECT ?2, settings, status, time_ns, "
        "samples_ns, message, 0, context, 0, measured_ms FROM measurements m WHERE series = ?1 AND "
        "NOT EXISTS (SELECT 1 FROM measurements WHERE series = ?2 AND settings = m.settings AND "
        "status = m.status AND time_ns IS m.time_ns AND measured_ms = m.measured_ms) ORDER BY id",
        from.id, to.id);
    db.run("DELETE FROM measurements WHERE series = ?", from.id);
    db.run("DELETE FROM series WHERE id = ?", from.id);
    refresh_imported(db, to);
    note_record(db, to, now_ms);
}

} // namespace

ImportedFile import_results(Connection& db, const ByteSource& source, const ImportOptions& options,
                            std::int64_t now_ms) {
    if (!contains(std::vector<std::string>{"", "cpu", "gpu"}, options.device_class)) {
        throw InputError("class: give cpu or gpu");
    }
    Importer importer(db, options);
    const ReadSummary summary = read_results(
        source, options.file, [&importer](const ResultRow& row) { importer.add(row); });
    if (summary.rows == 0) {
        throw InputError(summary.warnings.empty() ? options.file + ": it holds no results"
                                                  : join(summary.warnings, "\n"));
    }
    return importer.finish(summary, now_ms);
}

void add_alias(Connection& db, const std::string& alias, const std::string& platform,
               std::int64_t now_ms) {
    const std::int64_t kept = platform_id(db, platform);
    const std::int64_t joined =
        db.integer("SELECT id FROM platforms WHERE name = ?", plain_name(alias, ','));
    if (kept == 0) {
        throw InputError(
            fmt::format(R"(unknown platform "{}"; `crosstune platforms` lists them)", platform));
    }
    if (joined == kept || trim(alias).empty()) {
        throw InputError("an alias must differ from the platform's own name");
    }
    if (db.integer("SELECT 1 FROM platforms WHERE id = ? AND identity NOT LIKE 'imported:%'",
                   joined) != 0) {
        throw InputError(fmt::format(
            R"("{}" is an agent's platform; only an imported one can become an alias)", alias));
    }
    db.run("UPDATE records SET (device, platform) = (SELECT json_extract(description, '$.device'), "
           "name FROM platforms "
           "WHERE id = ?) WHERE platform = ?",
           kept, plain_name(alias, ','));
    while (const std::int64_t series =
               db.integer("SELECT id FROM series WHERE platform = ?", joined)) {
        move_series(db, load_series(db, series), kept, now_ms);
    }
    db.run("UPDATE platform_aliases SET platform = ? WHERE platform = ?", kept, joined);
    db.run("DELETE FROM platforms WHERE id = ?", joined);
    db.run("INSERT OR REPLACE INTO platform_aliases VALUES (?, ?)", plain_name(alias, ','), kept);
}

} // namespace crosstune
