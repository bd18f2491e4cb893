#include "tuner/exchange/exchange.hpp"
#include "server/imports/aliases.hpp"
#include "server/imports/databases/foreign_database.hpp"
#include "server/imports/databases/merge.hpp"
#include "server/imports/import.hpp"
#include "server/queries/export.hpp"
#include "server/queries/results/applications.hpp"
#include "server/routes/look_up.hpp"
#include "server/scheduler/permissions/ownership.hpp"
#include "system/file.hpp"
#include "tuner/exchange/column_choices.hpp"

#include <fmt/core.h>

#include <fstream>
#include <set>

namespace crosstune::routes {
namespace {

/// Only the whole file tells which kernels it has. A refusal undoes the import.
ImportedFile checked_and_audited(store::Connection& db, const Call& call, ImportedFile file) {
    std::set<std::string> kernels;
    for (const ImportedSeries& series : file.series) {
        scheduler::check_kernel(call.who, series.kernel);
        kernels.insert(series.kernel);
    }
    call.record(db, fmt::format("imported {} measurements of {} from {}", file.imported,
                                join({kernels.begin(), kernels.end()}), file.file));
    return file;
}

/// Reading the start of a pipe would lose it.
bool brings_database(const Call& call) {
    std::string start = call.body.substr(0, 16);
    if (std::filesystem::is_regular_file(call.body_file)) {
        start.resize(16);
        std::ifstream(call.body_file, std::ios::binary).read(start.data(), std::ssize(start));
    }
    return imports::is_database(start);
}

Response merge_file(Call& call, const imports::ImportOptions& options) {
    if (!(options.kernel + options.platform + options.application + options.device_class).empty() ||
        !options.problem.empty() || !options.columns.empty()) {
        throw InputError(options.file +
                         ": a database is merged as it is, with no --kernel, "
                         "--platform, --problem, --application, --class or --column");
    }
    if (!call.body_file.empty() && std::filesystem::file_size(call.body_file) > max_bundle_bytes) {
        throw InputError(fmt::format("{}: a database to merge has at most {}", options.file,
                                     bytes_text(max_bundle_bytes)));
    }
    const std::string local = call.body_file.empty() ? "" : read_file(call.body_file);
    imports::ForeignDatabase foreign(options.file, call.body_file.empty() ? call.body : local);
    call.jobs_changed = true;
    return call.write_json([&](store::Connection& db) {
        return checked_and_audited(
            db, call,
            imports::merge_database(db, call.moment, foreign.connection(), options.file, call.who));
    });
}

Response import_file(Call& call) {
    const std::string name = call.optional("file");
    const imports::ImportOptions options{
        .file = name.empty() ? "upload" : name,
        .kernel = call.optional("kernel"),
        .platform = call.optional("platform"),
        .application = call.optional("application"),
        .device_class = call.optional("class"),
        .problem = parse_problem(call.optional("problem")),
        .columns = exchange::parse_column_choices(call.optional("column"))};
    call.results_changed = true;
    if (brings_database(call)) {
        return merge_file(call, options);
    }
    std::string_view rest = call.body;
    std::ifstream file(call.body_file, std::ios::binary);
    const exchange::ByteSource source = [&](char* buffer, std::size_t size) -> std::size_t {
        if (call.body_file.empty()) {
            const std::size_t count = rest.copy(buffer, size);
            rest.remove_prefix(count);
            return count;
        }
        if (!file.read(buffer, static_cast<std::streamsize>(size)) && !file.eof()) {
            throw InputError(options.file + ": cannot be read");
        }
        return file.gcount();
    };
    return call.write_json([&](store::Connection& db) {
        return checked_and_audited(
            db, call,
            imports::import_results(db, source, options, call.who.name, call.moment.now_ms));
    });
}

Response export_kernel(Call& call) {
    const std::string format = call.required("format");
    const queries::MeasurementFilter filter = filter_of(call);
    if ((format == "settings" || format == "header" || format == "launches" || format == "p3") &&
        !(filter.limits.empty() && filter.statuses.empty())) {
        throw InputError("where and status choose measurements, and " + format + " holds none");
    }
    if (format == "launches") {
        return {.body = call.read([&](store::Connection& db) {
                    return queries::launch_plans(db, call.optional("kernel"));
                }),
                .content_type = "text/plain; charset=utf-8"};
    }
    if (format == "settings" || format == "header") {
        return export_settings(call, format);
    }
    return {.body = call.read([&](store::Connection& db) {
                return queries::export_results(db, selection_of(db, call), format, filter);
            }),
            .content_type =
                std::string(exchange::export_format(format == "p3" ? "csv" : format).content_type)};
}

Response alias(Call& call) {
    scheduler::check_unlimited(call.who);
    const std::string name = call.required("alias");
    const std::string platform = call.required("platform");
    call.database.write([&](store::Connection& db) {
        imports::add_alias(db, name, platform, call.moment.now_ms);
        call.record(db, fmt::format("made {} an alias of {}", name, platform));
    });
    call.results_changed = true;
    return {.status = 204};
}

Response undo_alias(Call& call) {
    scheduler::check_unlimited(call.who);
    const std::string name = call.required("alias");
    call.database.write([&](store::Connection& db) {
        imports::remove_alias(db, name, call.moment.now_ms);
        call.record(db, "undid the alias " + name);
    });
    call.results_changed = true;
    return {.status = 204};
}

} // namespace

std::vector<Route> exchange_routes() {
    return {{"POST", "/v1/imports", Access::submitter, import_file},
            {"GET", "/v1/export", Access::reader, export_kernel},
            {"POST", "/v1/aliases", Access::submitter, alias},
            {"DELETE", "/v1/aliases", Access::submitter, undo_alias}};
}

} // namespace crosstune::routes
