// Stores the rows of another tuner's file as measurements.
#pragma once

#include "server/imports/row_store.hpp"
#include "server/imports/spellings.hpp"

namespace crosstune::imports {

/// What the user says of a file. It outranks what the file says; empty leaves that alone.
struct ImportOptions {
    std::string file;
    std::string kernel;
    std::string platform;
    std::string application;
    std::string device_class;
    Problem problem;
    std::vector<ColumnUse> columns;
};

/// Takes one file's rows, within one transaction. Rows that are stored already are skipped.
/// Throws InputError.
class Importer {
public:
    Importer(store::Connection& db, ImportOptions options);

    void add(const exchange::ResultRow& row);

    /// Brings bests and matrices up to date, and adds what was done to `report`. Returns the ids
    /// of the file's rows.
    IdRanges finish(ImportedFile& report, std::int64_t now_ms);

private:
    struct OpenKernel {
        std::int64_t id;
        std::string name;
        ProblemSpellings problems;
        ValueSpellings values;
        std::optional<exchange::ResultObjective> objective;
        /// The parameters of each series that it had before, by `name_key`.
        std::map<std::int64_t, std::set<std::string>> parameters;
        std::set<std::set<std::string>> parameter_sets;
    };
    struct Target {
        OpenKernel* kernel;
        std::int64_t series;
        RunContext context;
        /// Of rows that failed, and of those that succeeded; 0 until there is one.
        std::int64_t failed_context = 0;
        std::int64_t ok_context = 0;
    };
    using Origin = std::tuple<std::string, std::string, Problem, std::string,
                              std::optional<Backend>, std::string>;

    std::string choose_name(const char* what, const std::string& given, const std::string& stated,
                            char reserved);
    void warn(const std::string& text);
    OpenKernel& open_kernel(const exchange::ResultRow& row);
    std::int64_t open_platform(const exchange::ResultRow& row, std::string& name);
    Problem choose_problem(const exchange::ResultRow& row, OpenKernel& kernel);
    void check_parameters(const exchange::ResultRow& row, const OpenKernel& kernel,
                          std::int64_t series);
    void check_objective(const exchange::ResultRow& row, OpenKernel& kernel) const;
    Target open_target(const exchange::ResultRow& row);

    store::Connection& db_;
    ImportOptions options_;
    RowStore rows_;
    PlatformSpellings platforms_;
    /// By the name that the file or the option gives, and by id.
    std::map<std::string, std::int64_t> kernel_ids_;
    std::map<std::int64_t, OpenKernel> kernels_;
    std::map<Origin, Target, std::less<>> targets_;
    std::map<std::int64_t, ImportedSeries> entries_;
    std::map<std::string, std::string> first_stated_;
    std::vector<std::string> warnings_;
    std::int64_t known_ = 0;
};

/// Reads a file of results, and logs the import. A fault leaves the transaction to be undone.
ImportedFile import_results(store::Connection& db, const exchange::ByteSource& source,
                            const ImportOptions& options, const std::string& who,
                            std::int64_t now_ms);

} // namespace crosstune::imports
