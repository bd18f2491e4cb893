// Kernels, their versions and their bundles.
#pragma once

#include "schema/reports.hpp"
#include "server/store/sqlite.hpp"
#include "tuner/kernel/package.hpp"

namespace crosstune {

/// A version of a kernel, as one bundle describes it.
struct StoredKernel {
    std::int64_t id = 0;
    std::int64_t bundle = 0;
    std::string bundle_hash;
    std::string version;
    Kernel kernel;
};

/// Makes it the most recently submitted.
StoredKernel store_kernel(Connection& db, const Package& package);

/// `NAME` or `NAME@HASH`, where the start of a hash is enough. Throws NotFound.
StoredKernel find_kernel(Connection& db, const std::string& reference);

StoredKernel kernel_of_bundle(Connection& db, std::int64_t bundle);
/// A version by its most recent bundle.
StoredKernel latest_of_version(Connection& db, std::int64_t kernel);

/// Throws NotFound.
Bundle load_bundle(Connection& db, const std::string& hash);

std::vector<KernelEntry> list_kernels(Connection& db);

} // namespace crosstune
