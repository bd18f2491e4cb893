// What a bearer may touch, beyond the routes that its role opens. Each check throws Forbidden, and
// passes over what does not exist, which the route itself then reports.
#pragma once

#include "server/store/bearer.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune {

void check_kernel(const Bearer& who, const std::string& kernel);
void check_bundle(Connection& db, const Bearer& who, const std::string& hash);
/// For what bears on every kernel.
void check_unlimited(const Bearer& who);
/// Those of an agent's own kernels that its token allows. In both lists, none means all.
std::vector<std::string> kernels_allowed(const Bearer& who, std::vector<std::string> wanted);

/// An agent belongs to the very token that it came with.
void claim_agent(Connection& db, const Bearer& who, const std::string& agent);
void check_agent(Connection& db, const Bearer& who, const std::string& agent);
std::vector<std::string> agents_of_token(Connection& db, std::int64_t token);

/// A lease belongs to the token's name, so that its results outlive the token in a spool.
void claim_lease(Connection& db, const Bearer& who, const std::string& lease);
void check_lease(Connection& db, const Bearer& who, const std::string& lease);

/// Checks the sweep's kernel, and returns its name.
std::string claim_sweep(Connection& db, const Bearer& who, std::int64_t sweep);
void check_sweep(Connection& db, const Bearer& who, std::int64_t sweep);

} // namespace crosstune
