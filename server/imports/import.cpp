#include "server/imports/import.hpp"

#include "server/imports/summaries.hpp"
#include "server/queries/portability/records.hpp"
#include "server/queries/results/imported_objective.hpp"
#include "server/queries/results/imported_results.hpp"
#include "server/store/kernels.hpp"
#include "server/store/platforms.hpp"
#include "tuner/exchange/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::imports {
namespace {

std::set<std::string> parameter_keys(const Settings& settings) {
    std::set<std::string> keys;
    for (const auto& [name, value] : settings) {
        keys.insert(exchange::name_key(name));
    }
    return keys;
}

} // namespace

Importer::Importer(store::Connection& db, ImportOptions options)
    : db_(db), options_(std::move(options)), rows_(db), platforms_(db) {}

void Importer::add(const exchange::ResultRow& row) {
    const auto origin =
        std::tie(row.kernel, row.platform, row.problem, row.unit, row.backend, row.objective.name);
    auto found = targets_.find(origin);
    Target& target =
        (found != targets_.end() ? found : targets_.emplace(origin, open_target(row)).first)
            ->second;
    const bool ok = row.status == Status::ok;
    std::int64_t& context = ok ? target.ok_context : target.failed_context;
    if (ok) {
        check_objective(row, *target.kernel);
    }
    if (context == 0) {
        RunContext described = target.context;
        if (ok && !row.objective.is_time()) {
            described["objective"] = queries::objective_text(*target.kernel->objective);
        }
        context = store::store_context(db_, described);
    }
    const Settings settings = target.kernel->values.spelt(target.series, row.settings);
    ++(rows_.add(target.series, settings, row, context) ? entries_[target.series].imported
                                                        : known_);
}

IdRanges Importer::finish(ImportedFile& report, std::int64_t now_ms) {
    IdRanges ids = rows_.finish();
    std::vector<std::int64_t> changed;
    for (const auto& [id, entry] : entries_) {
        if (entry.imported > 0) {
            changed.push_back(id);
        }
        report.imported += entry.imported;
        report.series.push_back(entry);
    }
    refresh_imported(db_, changed);
    std::set<std::int64_t> noted;
    for (const auto& [id, entry] : entries_) {
        const store::Series series = store::load_series(db_, id);
        // The kernel may just have joined another application, on every platform.
        for (const store::Series& sibling :
             options_.application.empty() || noted.contains(id)
                 ? std::vector{series}
                 : store::series_of(db_, series.kernel, series.problem)) {
            if (noted.insert(sibling.id).second) {
                queries::note_record(db_, sibling, now_ms);
            }
        }
    }
    report.known += known_;
    report.warnings.insert(report.warnings.begin(), warnings_.begin(), warnings_.end());
    return ids;
}

/// The option's name, or else the file's.
std::string Importer::choose_name(const char* what, const std::string& given,
                                  const std::string& stated, char reserved) {
    const std::string name = storable_name(given.empty() ? stated : given, reserved);
    if (name.empty()) {
        throw InputError(fmt::format("{0}: the file does not name its {1}; give it with --{1} NAME",
                                     options_.file, what));
    }
    // One name for several would mix results that cannot be compared.
    const std::string& first = first_stated_.try_emplace(what, stated).first->second;
    if (!given.empty() && exchange::name_key(stated) != exchange::name_key(first)) {
        throw InputError(fmt::format(
            R"({0}: the file has results for "{2}" and "{3}", so --{1} cannot name )"
            "them; if they are one, leave their column out with --column HEADING=ignore",
            options_.file, what, first, stated));
    }
    return name;
}

void Importer::warn(const std::string& text) {
    if (const std::string warning = options_.file + ": " + text; !contains(warnings_, warning)) {
        warnings_.push_back(warning);
    }
}

Importer::OpenKernel& Importer::open_kernel(const exchange::ResultRow& row) {
    const std::string given = choose_name("kernel", options_.kernel, row.kernel, '@');
    if (const auto known = kernel_ids_.find(given); known != kernel_ids_.end()) {
        return kernels_.at(known->second);
    }
    const std::string name = kernel_spelt(db_, given, !options_.kernel.empty());
    const std::int64_t id = kernel_ids_[given] =
        store::store_imported_kernel(db_, name, options_.application);
    if (kernels_.contains(id)) {
        return kernels_.at(id);
    }
    if (store::find_kernel(db_, name).id != id) {
        warn(fmt::format("{0} was also swept here; the imported results are {0}@{1}", name,
                         imported_version));
    }
    complete_imported(db_, id);
    OpenKernel kernel{id, name, {db_, id}, {db_, id}, queries::imported_objective(db_, id)};
    for (store::Rows rows = db_.query("SELECT id FROM series WHERE kernel = ?", id); rows.next();) {
        kernel.parameter_sets.insert(kernel.parameters[rows.integer(0)] = parameter_keys(
                                         queries::imported_parameters(db_, rows.integer(0))));
    }
    return kernels_.emplace(id, std::move(kernel)).first->second;
}

/// Sets `name` to the name or alias that the rows come under.
std::int64_t Importer::open_platform(const exchange::ResultRow& row, std::string& name) {
    name = platforms_.spelt(choose_name("platform", options_.platform, row.platform, ','));
    if (store::platform_id(db_, name) == 0) {
        for (const std::string& other : platforms_.similar_to(name)) {
            warn(fmt::format(
                R"("{}" is a new platform; if it is "{}", `crosstune alias` joins them)", name,
                other));
        }
    }
    const std::int64_t id =
        store::store_imported_platform(db_, name, row.backend, options_.device_class);
    if (row.backend) {
        // Or it would take the results of any other back end too.
        db_.run(R"(
            UPDATE platforms SET description = json_set(description, '$.backend', ?2)
            WHERE id = ?1 AND json_extract(description, '$.backend') = 'unknown')",
                id, to_text(*row.backend));
    }
    return id;
}

/// Times of an unknown size cannot be compared with those of a stated one.
Problem Importer::choose_problem(const exchange::ResultRow& row, OpenKernel& kernel) {
    if (!options_.problem.empty()) {
        choose_name("problem", "given", to_text(row.problem), ' ');
    } else if (row.problem.empty() && kernel.problems.has_sizes()) {
        warn("the file gives no problem size, and the kernel has others; ask for these results "
             "with --problem none, or import it with its --problem");
    }
    return kernel.problems.spelt(options_.problem.empty() ? row.problem : options_.problem);
}

void Importer::check_parameters(const exchange::ResultRow& row, const OpenKernel& kernel,
                                std::int64_t series) {
    const std::set<std::string> own = parameter_keys(row.settings);
    if (const auto stored = kernel.parameters.find(series);
        stored != kernel.parameters.end() && !own.empty() && !stored->second.empty() &&
        std::ranges::find_first_of(own, stored->second) == own.end()) {
        throw InputError(fmt::format(
            "{}: it shares no parameter with the results that {} has for this platform and problem "
            "({}); if it is another kernel, give it its own --kernel NAME",
            options_.file, kernel.name, join({stored->second.begin(), stored->second.end()})));
    }
    if (!kernel.parameter_sets.empty() && !kernel.parameter_sets.contains(own)) {
        warn(fmt::format("its parameters differ from those already known for {}; if it is another "
                         "kernel, it needs its own --kernel NAME",
                         kernel.name));
    }
}

void Importer::check_objective(const exchange::ResultRow& row, OpenKernel& kernel) const {
    if (!kernel.objective) {
        kernel.objective = row.objective;
    } else if (row.objective != kernel.objective &&
               !queries::is_same_objective(row.objective, *kernel.objective)) {
        const exchange::ResultObjective& stored = *kernel.objective;
        throw InputError(fmt::format(
            "{}: it is ranked by {}, and the results that {} has by {}; rank it as those are with "
            "--column '{}={}', give it its own --kernel NAME, or undo their import with `crosstune "
            "withdraw --import`",
            options_.file, queries::objective_text(row.objective), kernel.name,
            queries::objective_text(stored), stored.is_time() ? "time" : stored.name,
            stored.higher_is_better ? "highest" : "lowest"));
    }
}

Importer::Target Importer::open_target(const exchange::ResultRow& row) {
    rows_.make_readable();
    OpenKernel& kernel = open_kernel(row);
    std::string spelling;
    const std::int64_t platform = open_platform(row, spelling);
    const store::Series series = store::load_series(
        db_, store::ensure_series(db_, kernel.id, choose_problem(row, kernel), platform));
    check_parameters(row, kernel, series.id);
    entries_.try_emplace(series.id,
                         ImportedSeries{kernel.name, series.problem, series.platform.name});
    return {&kernel,
            series.id,
            {{"imported_from", options_.file},
             {"unit", row.unit},
             {"device", row.platform},
             {"imported_as",
              store::platform_id(db_, spelling) == platform ? spelling : series.platform.name}}};
}

ImportedFile import_results(store::Connection& db, const exchange::ByteSource& source,
                            const ImportOptions& options, const std::string& who,
                            std::int64_t now_ms) {
    if (!contains(std::vector<std::string>{"", "cpu", "gpu"}, options.device_class)) {
        throw InputError("class: give cpu or gpu");
    }
    Importer importer(db, options);
    const exchange::ReadSummary summary = exchange::read_results(
        source, options.file, [&importer](const exchange::ResultRow& row) { importer.add(row); },
        options.columns);
    if (summary.rows == 0) {
        throw InputError(summary.warnings.empty() ? options.file + ": it holds no results"
                                                  : join(summary.warnings, "\n"));
    }
    ImportedFile report{.file = options.file,
                        .format = summary.format,
                        .warnings = summary.warnings,
                        .columns = summary.columns};
    const IdRanges ids = importer.finish(report, now_ms);
    log_import(db, report, ids, who, now_ms);
    return report;
}

} // namespace crosstune::imports
