// Which file brought which measurements, so that an import can be withdrawn.
#pragma once

#include "schema/reports/imports.hpp"
#include "schema/reports/upkeep.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::imports {

/// Ids of measurements, kept as runs.
class IdRanges {
public:
    void add(std::int64_t first, std::int64_t last);
    void remove(std::int64_t first, std::int64_t last);

    /// Each first id with its last, in order.
    [[nodiscard]] const std::map<std::int64_t, std::int64_t>& runs() const { return runs_; }

private:
    std::map<std::int64_t, std::int64_t> runs_;
};

/// The id that was given out last; those that follow are higher.
std::int64_t last_measurement_id(store::Connection& db);

/// Sets the file's `id`, if it added a row. `ids` has those that were stored before it too.
void log_import(store::Connection& db, ImportedFile& file, const IdRanges& ids,
                const std::string& who, std::int64_t now_ms);

/// Those that are not withdrawn.
std::vector<ImportEntry> list_imports(store::Connection& db);

/// By its id or its file's name. Throws NotFound, and InputError if several have the name.
ImportEntry find_import(store::Connection& db, const std::string& wanted);

IdRanges ids_of_import(store::Connection& db, std::int64_t import);

/// Without those that another import holds too, unless that is withdrawn.
IdRanges ids_only_of_import(store::Connection& db, std::int64_t import);

} // namespace crosstune::imports
