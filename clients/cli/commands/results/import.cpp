#include "clients/cli/options/connection.hpp"
#include "clients/cli/output/terminal.hpp"
#include "schema/json/wire.hpp"
#include "schema/reports/imports.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"
#include "tuner/exchange/exchange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace crosstune::cli {
namespace {

struct ImportOptions {
    std::vector<std::string> files;
    Query query;
    std::vector<std::string> columns;
    ConnectionOptions connection;
};

/// Part of a database may be in a file beside it, which would not come along.
void check_is_whole(const std::string& file) {
    for (const char* suffix : {"-wal", "-journal"}) {
        std::error_code absent;
        if (std::filesystem::file_size(file + suffix, absent) > 0 && !absent) {
            throw InputError(fmt::format(
                "{0}: some results are still in {0}{1}; once nothing writes to it, `crosstune "
                "status --db {2}` moves them in",
                file, suffix, shell_word(file)));
        }
    }
}

ImportedFile import_one(Transport& server, Query query, const std::string& file,
                        const std::stop_token& stop) {
    if (!std::filesystem::exists(file) || std::filesystem::is_directory(file)) {
        throw InputError(file + ": no such file");
    }
    check_is_whole(file);
    query["file"] = file;
    return decode<ImportedFile>(server.call(
        {.method = "POST", .target = make_target("/v1/imports", query), .body_file = file}, stop));
}

std::string label_of(ColumnRole role) {
    switch (role) {
    case ColumnRole::time_ns:
    case ColumnRole::time_us:
    case ColumnRole::time_ms:
    case ColumnRole::time_s: return "time, in " + to_text(role).substr(std::size("time"));
    case ColumnRole::lowest:
    case ColumnRole::highest: return "objective, best when " + to_text(role);
    case ColumnRole::parameter: return "parameters";
    case ColumnRole::ignore: return "left out";
    default: return to_text(role);
    }
}

void print_columns(const std::vector<ColumnUse>& columns) {
    std::map<ColumnRole, std::vector<std::string>> by_role;
    for (const ColumnUse& column : columns) {
        by_role[column.role].push_back(column.name.empty() ? "(no heading)" : column.name);
    }
    for (const auto& [role, names] : by_role) {
        print(fmt::format("  {}: {}", label_of(role), join(names)));
    }
}

void print_file(const ImportedFile& file, const ConnectionOptions& connection) {
    print(fmt::format("{} ({}): {} imported{}", file.file, file.format, file.imported,
                      file.known > 0 ? fmt::format(", {} known already", file.known) : ""));
    for (const ImportedSeries& series : file.series) {
        print(fmt::format("  {} on {}", trim(series.kernel + " " + to_text(series.problem)),
                          series.platform));
    }
    print_columns(file.columns);
    if (file.id) {
        print(fmt::format("  to undo it: crosstune withdraw --import {}{}", *file.id,
                          connection.as_arguments()));
    }
}

ExitCode run(const ImportOptions& options, const std::stop_token& stop) {
    const auto server = options.connection.connect(true);
    Query query = options.query;
    query["column"] = join(options.columns, ",");
    ImportReport report;
    for (const std::string& path : options.files) {
        if (stop.stop_requested()) {
            throw Interrupted();
        }
        try {
            const ImportedFile& file =
                report.files.emplace_back(import_one(*server, query, path, stop));
            report.imported += file.imported;
            std::ranges::for_each(file.warnings, note);
            if (!options.connection.json) {
                print_file(file, options.connection);
            }
        } catch (const InputError& error) {
            note(fmt::format("{} (nothing of this file was imported)",
                             report.errors.emplace_back(error.what())));
        }
    }
    if (options.connection.json) {
        print(encode(report, 2));
    }
    return report.errors.empty() ? ExitCode::done : ExitCode::refused;
}

} // namespace

Subcommand import_command() {
    const auto o = std::make_shared<ImportOptions>();
    return {
        Topic::data, "import",
        "Add results from " + join_last(exchange::imported_tools(), "or") +
            " files, or merge a crosstune database",
        o->connection.after(
            {{"FILE", "", "Plain or gzipped; each goes in whole or not at all", &o->files, true},
             {"--kernel", "NAME", "In place of the file's name for it", &o->query["kernel"]},
             {"--platform", "NAME", "In place of the file's name for the device",
              &o->query["platform"]},
             {"--problem", "n=1,m=2", "In place of the file's sizes", &o->query["problem"]},
             {"--column", "HEADING=ROLE",
              "What a column holds: time_ns, time_us, time_ms, time_s, lowest or highest (the "
              "objective), parameter, size, kernel, platform, status or ignore",
              &o->columns},
             {"--application", "NAME", "What the kernel implements (default: its own name)",
              &o->query["application"]},
             {"--class", "cpu|gpu", "The device's class", &o->query["class"]}}),
        [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
