#pragma once

#include "schema/imports.hpp"
#include "server/store/sqlite.hpp"
#include "tuner/exchange/exchange.hpp"

namespace crosstune {

/// What the user says of a file. It outranks what the file says; empty leaves that alone.
struct ImportOptions {
    std::string file;
    std::string kernel;
    std::string platform;
    std::string application;
    std::string device_class;
    Problem problem;
};

/// Within one transaction, so a fault leaves nothing behind. Rows that are stored already are
/// skipped.
ImportedFile import_results(Connection& db, const ByteSource& source, const ImportOptions& options,
                            std::int64_t now_ms);

/// Makes `alias` another name of a platform, which takes over what was imported under it.
void add_alias(Connection& db, const std::string& alias, const std::string& platform,
               std::int64_t now_ms);

} // namespace crosstune
