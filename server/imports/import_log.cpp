#include "server/imports/import_log.hpp"

#include "schema/json/wire.hpp"
#include "schema/measurement.hpp"
#include "system/dates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace crosstune::imports {

void IdRanges::add(std::int64_t first, std::int64_t last) {
    if (first > last) {
        return;
    }
    auto next = runs_.upper_bound(last + 1);
    while (next != runs_.begin() && std::prev(next)->second + 1 >= first) {
        const auto touching = std::prev(next);
        first = std::min(first, touching->first);
        last = std::max(last, touching->second);
        next = runs_.erase(touching);
    }
    runs_.emplace_hint(next, first, last);
}

void IdRanges::remove(std::int64_t first, std::int64_t last) {
    for (auto next = runs_.upper_bound(last);
         next != runs_.begin() && std::prev(next)->second >= first;
         next = runs_.upper_bound(last)) {
        const auto [from, to] = *std::prev(next);
        runs_.erase(from);
        add(from, first - 1);
        add(last + 1, to);
    }
}

std::int64_t last_measurement_id(store::Connection& db) {
    return db.integer("SELECT t.measurements + r.measurements FROM tally t, removals r");
}

void log_import(store::Connection& db, ImportedFile& file, const IdRanges& ids,
                const std::string& who, std::int64_t now_ms) {
    if (file.imported == 0) {
        return;
    }
    const auto listed = [&file](std::string ImportedSeries::* name) {
        std::set<std::string> names;
        for (const ImportedSeries& series : file.series) {
            names.insert(series.*name);
        }
        return encode(std::vector(names.begin(), names.end()));
    };
    file.id =
        db.integer("INSERT INTO imports VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id", file.file,
                   listed(&ImportedSeries::kernel), listed(&ImportedSeries::platform), now_ms, who);
    for (const auto& [first, last] : ids.runs()) {
        db.run("INSERT INTO import_ranges VALUES (?, ?, ?)", *file.id, first, last);
    }
}

std::vector<ImportEntry> list_imports(store::Connection& db) {
    std::vector<ImportEntry> imports;
    store::Rows rows = db.query(R"(
        SELECT id, file, kernels, platforms,
            (SELECT sum(last_id - first_id + 1) FROM import_ranges WHERE import = i.id),
            imported_ms, imported_by
        FROM imports i WHERE id NOT IN (SELECT import FROM withdrawals WHERE import IS NOT NULL)
        ORDER BY id)");
    while (rows.next()) {
        imports.push_back({rows.integer(0), rows.text(1),
                           decode<std::vector<std::string>>(rows.text(2)),
                           decode<std::vector<std::string>>(rows.text(3)), rows.integer(4),
                           rows.optional_timestamp(5), rows.text(6)});
    }
    return imports;
}

ImportEntry find_import(store::Connection& db, const std::string& wanted) {
    const std::vector<ImportEntry> all = list_imports(db);
    std::vector<ImportEntry> found;
    const auto look = [&](const auto& is_wanted) {
        if (found.empty()) {
            std::ranges::copy_if(all, std::back_inserter(found), is_wanted);
        }
    };
    look([&](const ImportEntry& one) { return one.id == parse_integer(wanted); });
    look([&](const ImportEntry& one) { return one.file == wanted; });
    look([&](const ImportEntry& one) {
        return std::filesystem::path(one.file).filename() == wanted;
    });
    if (found.empty()) {
        throw NotFound(fmt::format(
            R"(there is no import "{}" to withdraw; `crosstune withdraw --list` has them)",
            wanted));
    }
    if (found.size() > 1) {
        std::vector<std::string> choices;
        for (const ImportEntry& one : found) {
            choices.push_back(
                fmt::format("{} ({} on {})", one.id, join(one.kernels), join(one.platforms)));
        }
        throw InputError(fmt::format("{} was imported several times; give one of the ids {}",
                                     wanted, join(choices, "; ")));
    }
    return found.front();
}

IdRanges ids_of_import(store::Connection& db, std::int64_t import) {
    IdRanges ids;
    for (store::Rows rows =
             db.query("SELECT first_id, last_id FROM import_ranges WHERE import = ?", import);
         rows.next();) {
        ids.add(rows.integer(0), rows.integer(1));
    }
    return ids;
}

IdRanges ids_only_of_import(store::Connection& db, std::int64_t import) {
    IdRanges ids = ids_of_import(db, import);
    for (store::Rows rows = db.query(R"(
        SELECT first_id, last_id FROM import_ranges WHERE import <> ?
        AND import NOT IN (SELECT import FROM withdrawals WHERE import IS NOT NULL))",
                                     import);
         rows.next();) {
        ids.remove(rows.integer(0), rows.integer(1));
    }
    return ids;
}

} // namespace crosstune::imports
