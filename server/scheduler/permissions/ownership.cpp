#include "server/scheduler/permissions/ownership.hpp"

#include "server/scheduler/permissions/own_code.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

namespace crosstune::scheduler {
namespace {

[[noreturn]] void refuse_kernels(const store::Bearer& who, const std::string& asked) {
    throw Forbidden(fmt::format(R"(the token "{}" is limited to {}, and this is about {})",
                                who.name, join(who.kernels), asked));
}

} // namespace

void check_kernel(const store::Bearer& who, const std::string& kernel) {
    if (!who.kernels.empty() && !contains(who.kernels, kernel)) {
        refuse_kernels(who, kernel);
    }
}

void check_bundle(store::Connection& db, const store::Bearer& who, const std::string& hash) {
    if (const auto kernel = db.text(
            "SELECT k.name FROM bundles b JOIN kernels k ON k.id = b.kernel WHERE b.hash = ?",
            hash)) {
        check_kernel(who, *kernel);
    }
}

void check_unlimited(const store::Bearer& who) {
    if (!who.kernels.empty()) {
        refuse_kernels(who, "every kernel");
    }
}

std::vector<std::string> kernels_allowed(const store::Bearer& who,
                                         std::vector<std::string> wanted) {
    if (who.kernels.empty() || wanted.empty()) {
        return wanted.empty() ? who.kernels : wanted;
    }
    const std::string asked = join(wanted);
    std::erase_if(wanted, [&](const std::string& name) { return !contains(who.kernels, name); });
    if (wanted.empty()) {
        refuse_kernels(who, asked);
    }
    return wanted;
}

void claim_agent(store::Connection& db, const store::Bearer& who, const std::string& agent) {
    db.run("UPDATE agents SET token = nullif(?, 0) WHERE id = ?", who.token, agent);
}

void check_agent(store::Connection& db, const store::Bearer& who, const std::string& agent) {
    if (!who.is_admin &&
        db.integer("SELECT token IS NOT ? FROM agents WHERE id = ?", who.token, agent) != 0) {
        throw Forbidden("the agent " + agent + " came with another token");
    }
}

std::vector<std::string> agents_of_token(store::Connection& db, std::int64_t token) {
    return db.texts("SELECT id FROM agents WHERE token = ?", token);
}

void claim_lease(store::Connection& db, const store::Bearer& who, const std::string& lease) {
    if (who.token != 0) {
        db.run("UPDATE leases SET taken_by = ? WHERE id = ?", who.name, lease);
    }
}

void check_lease(store::Connection& db, const store::Bearer& who, const std::string& lease) {
    if (who.is_admin) {
        return;
    }
    store::Rows row =
        db.query("SELECT l.taken_by, k.name FROM leases l JOIN bundles b ON b.id = l.bundle "
                 "JOIN kernels k ON k.id = b.kernel WHERE l.id = ?",
                 lease);
    if (!row.next()) {
        return;
    }
    // What a local sweep left in its spool was leased with no token.
    if (!row.is_null(0) && row.text(0) != who.name) {
        throw Forbidden(fmt::format(R"(the job was leased to the token "{}"; only a token of that )"
                                    "name, or an admin's, may report on it",
                                    row.text(0)));
    }
    check_kernel(who, row.text(1));
}

std::string claim_sweep(store::Connection& db, const store::Bearer& who, std::int64_t sweep) {
    db.run("UPDATE sweeps SET submitted_by = ?, owner = ? WHERE id = ?", who.name, owner_name(who),
           sweep);
    std::string kernel = *db.text("SELECT k.name FROM sweeps s JOIN bundles b ON b.id = s.bundle "
                                  "JOIN kernels k ON k.id = b.kernel WHERE s.id = ?",
                                  sweep);
    check_kernel(who, kernel);
    return kernel;
}

void check_sweep(store::Connection& db, const store::Bearer& who, std::int64_t sweep) {
    if (!who.is_admin &&
        db.integer("SELECT submitted_by <> ? FROM sweeps WHERE id = ?", who.name, sweep) != 0) {
        throw Forbidden(
            fmt::format(R"(sweep {} was not submitted by "{}"; ask its submitter or an admin)",
                        sweep, who.name));
    }
}

} // namespace crosstune::scheduler
