// Sweeps for nodes whose platforms are unknown until an agent of theirs connects.
#pragma once

#include "schema/protocol/node_kinds.hpp"
#include "server/scheduler/sweeps/sweeps.hpp"
#include "server/store/bearer.hpp"

namespace crosstune::scheduler {

/// Throws InputError.
void check_label(const std::string& label);

/// Throws Forbidden if another's sweep names the label, whose agents may run as that user.
void check_node_kind(store::Connection& db, const store::Bearer& who, const std::string& label);

/// Makes the sweep wait for an agent with the label. `wanted` will choose among its platforms.
void await_node_kind(store::Connection& db, std::int64_t sweep, const std::string& label,
                     const std::vector<Problem>& problems, const std::vector<std::string>& wanted);

/// If the sweep still waits for the label, queues its jobs on those of the stored platforms
/// `offered` that suit it. That none does is a warning on the sweep.
void admit_node_kind(store::Connection& db, std::int64_t sweep, const std::string& label,
                     const std::vector<Platform>& offered);

/// Admits a connected agent with the label, if there is one, to every sweep that waits for it.
/// Returns whether any did.
bool admit_agent(store::Connection& db, const Moment& moment, const std::string& label);

std::vector<NodeKind> node_kinds_of(store::Connection& db, const Moment& moment,
                                    std::int64_t sweep);

/// For a sweep whose jobs alone would make it done or failed. It waits for kinds that are still to
/// come or to cross-apply, and fails if one was given up or none could run it.
SweepState state_with_node_kinds(store::Connection& db, const SweepReport& report);

/// Whether an agent that is connected for this sweep's sake has the platform.
bool is_served_for(store::Connection& db, const Moment& moment, std::int64_t sweep,
                   const std::string& platform);

/// Throws NotFound if no sweep names the label.
NodeKindReport report_node_kind(store::Connection& db, const Moment& moment,
                                const std::string& label);

void note_node_kind(store::Connection& db, const Moment& moment, const std::string& label,
                    const NodeKindNote& note);

} // namespace crosstune::scheduler
