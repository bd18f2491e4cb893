// Kernels, their versions and their bundles.
#pragma once

#include "schema/reports/imports.hpp"
#include "schema/reports/reports.hpp"
#include "server/store/database/sqlite.hpp"
#include "tuner/package/package.hpp"

namespace crosstune::store {

/// A version of a kernel, as one bundle describes it.
struct StoredKernel {
    std::int64_t id = 0;
    std::int64_t bundle = 0;
    std::string bundle_hash;
    std::string version;
    Kernel kernel;
    /// A hash of the kernel.json that `kernel` was read from, if that is not the bundle's own.
    std::string other_manifest;

    /// Then it has no bundle, and `kernel` holds only the name and the problem with most platforms.
    [[nodiscard]] bool is_imported() const { return version == imported_version; }
};

/// Makes it the most recently submitted.
StoredKernel store_kernel(Connection& db, const package::Package& package);

/// Brings back one that was withdrawn. An empty `application` keeps its own, at first its name.
std::int64_t store_imported_kernel(Connection& db, const std::string& name,
                                   const std::string& application);
/// Takes it off every list. Its row stays for its revision, by which cached answers are dropped.
void withdraw_imported_kernel(Connection& db, std::int64_t kernel);

std::vector<std::string> kernel_names(Connection& db);
std::string application_of(Connection& db, std::int64_t kernel);
/// The problem with most platforms first, and one with no sizes last.
std::vector<Problem> problems_of(Connection& db, std::int64_t kernel);

/// `NAME` or `NAME@HASH`, where the start of a hash is enough. A name alone means imported results
/// only if no source was ever submitted. Throws NotFound.
StoredKernel find_kernel(Connection& db, const std::string& reference);

StoredKernel kernel_of_bundle(Connection& db, std::int64_t bundle);
/// A version by its most recent bundle.
StoredKernel latest_of_version(Connection& db, std::int64_t kernel);

/// Finds the unused parameters of a bundle that was stored without them.
void complete_bundles(Connection& db, std::int64_t kernel);

/// The version as another kernel.json of it describes it, such as one that was edited since the
/// sweep. Values that it no longer lists are ruled out. Throws InputError.
StoredKernel with_manifest(Connection& db, StoredKernel stored, const std::string& manifest);

/// Throws NotFound.
Bundle load_bundle(Connection& db, const std::string& hash);

std::vector<KernelEntry> list_kernels(Connection& db);

} // namespace crosstune::store
