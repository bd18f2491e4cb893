#pragma once

#include "schema/reports.hpp"
#include "schema/transport.hpp"

namespace crosstune::cli {

/// The platform may be a full name or an alias, which the server knows, or a part of a name.
/// One that nobody has tuned still gets an answer, so an unknown name is only remarked on.
BestReport look_up_best(Transport& server, Query query, const std::stop_token& stop);

} // namespace crosstune::cli
