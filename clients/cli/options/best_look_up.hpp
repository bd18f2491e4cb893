#pragma once

#include "schema/protocol/transport.hpp"
#include "schema/reports/look_up.hpp"

namespace crosstune::cli {

/// The platform may be a full name or an alias, which the server knows, or a part of a name.
/// One that nobody has tuned still gets an answer, so an unknown name is only remarked on.
LookUpReport look_up_best(Transport& server, Query query, const std::stop_token& stop);

/// As an application would, from a settings file, with what its environment says. With no platform
/// in the query, for the node that this runs on.
LookUpReport look_up_in_file(const std::string& text, const std::string& origin,
                             const Query& query);

/// Marks a best as stale if a file that it was built from holds something else on this machine.
void check_node_files(LookUpReport& best);

} // namespace crosstune::cli
