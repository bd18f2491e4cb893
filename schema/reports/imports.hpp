#pragma once

#include "schema/columns.hpp"
#include "schema/value.hpp"

#include <optional>
#include <vector>

namespace crosstune::inline schema {

/// The version of a kernel whose results came from files, with no source.
inline constexpr std::string_view imported_version = "imported";

/// One kernel, problem and platform that a file had results for.
struct ImportedSeries {
    std::string kernel;
    Problem problem;
    std::string platform;
    std::int64_t imported = 0;
};

struct ImportedFile {
    std::string file;
    std::string format;
    std::int64_t imported = 0;
    /// Rows that the database held already.
    std::int64_t known = 0;
    std::vector<ImportedSeries> series;
    std::vector<std::string> warnings;
    /// What each column was taken for.
    std::vector<ColumnUse> columns;
    /// To withdraw it by. Nothing if it added no row.
    std::optional<std::int64_t> id;
};

struct ImportReport {
    std::int64_t imported = 0;
    std::vector<ImportedFile> files;
    /// For each file that was refused, why.
    std::vector<std::string> errors;
};

} // namespace crosstune::inline schema
