// What an operator does to a database, and hears back.
#pragma once

#include "schema/value.hpp"

#include <optional>
#include <vector>

namespace crosstune::inline schema {

struct BackupReport {
    std::string file;
    std::int64_t bytes = 0;
    std::int64_t measurements = 0;
    /// Of a restore: where the database that was replaced went.
    std::optional<std::string> set_aside;
};

struct IntegrityReport {
    bool sound = true;
    std::int64_t measurements = 0;
    /// The first few of each kind.
    std::vector<std::string> faults;
};

struct PruneRequest {
    /// A date, a time, or an age such as `90d`.
    std::string before;
    std::string kernel;
    bool dry_run = false;
    /// The `next` of the answer before.
    std::int64_t after = 0;
};

struct PruneReport {
    std::string before;
    std::int64_t removed = 0;
    /// Series that were left alone, because a job of theirs is open.
    std::int64_t busy = 0;
    /// If set, the work is not done: ask again from here.
    std::optional<std::int64_t> next;
};

struct WithdrawRequest {
    std::string node;
    std::string platform;
    /// As `PruneRequest::before`.
    std::string since;
    std::string until;
    std::string reason;
    bool dry_run = false;
};

struct ImportWithdrawRequest {
    /// Its id, or its file's name.
    std::string import;
    std::string reason;
    bool dry_run = false;
};

struct ChangedBest {
    std::string kernel;
    std::string version;
    Problem problem;
    std::string platform;
    std::optional<Settings> was;
    std::optional<Settings> now;
};

struct Withdrawal {
    /// 0 in a dry run.
    std::int64_t id = 0;
    std::string node;
    std::string platform;
    std::optional<std::string> since;
    std::string until;
    std::string reason;
    std::string withdrawn_by;
    std::int64_t measurements = 0;
    /// Given only as it is made or undone.
    std::vector<ChangedBest> changed_bests;
    /// In place of a node: the import that was withdrawn, and its file.
    std::optional<std::int64_t> import;
    std::optional<std::string> file;
};

/// One file that added results.
struct ImportEntry {
    std::int64_t id = 0;
    std::string file;
    std::vector<std::string> kernels;
    std::vector<std::string> platforms;
    /// Also those that an earlier file had.
    std::int64_t measurements = 0;
    /// These two are not known of an import that an earlier release made.
    std::optional<std::string> imported_at;
    std::string imported_by;
};

struct WithdrawalsReport {
    std::vector<Withdrawal> withdrawals;
    /// Those that are not withdrawn.
    std::vector<ImportEntry> imports;
};

} // namespace crosstune::inline schema
