// What a bearer may touch, beyond the routes that its role opens. Each check throws Forbidden, and
// passes over what does not exist, which the route itself then reports.
#pragma once

#include "server/store/bearer.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::scheduler {

void check_kernel(const store::Bearer& who, const std::string& kernel);
void check_bundle(store::Connection& db, const store::Bearer& who, const std::string& hash);
/// For what bears on every kernel.
void check_unlimited(const store::Bearer& who);
/// Those of an agent's own kernels that its token allows. In both lists, none means all.
std::vector<std::string> kernels_allowed(const store::Bearer& who, std::vector<std::string> wanted);

/// An agent belongs to the very token that it came with.
void claim_agent(store::Connection& db, const store::Bearer& who, const std::string& agent);
void check_agent(store::Connection& db, const store::Bearer& who, const std::string& agent);
std::vector<std::string> agents_of_token(store::Connection& db, std::int64_t token);

/// A lease belongs to the token's name, so that its results outlive the token in a spool.
void claim_lease(store::Connection& db, const store::Bearer& who, const std::string& lease);
void check_lease(store::Connection& db, const store::Bearer& who, const std::string& lease);

/// Checks the sweep's kernel, and returns its name.
std::string claim_sweep(store::Connection& db, const store::Bearer& who, std::int64_t sweep);
void check_sweep(store::Connection& db, const store::Bearer& who, std::int64_t sweep);

} // namespace crosstune::scheduler
