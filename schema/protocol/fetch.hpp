#pragma once

#include "schema/json/wire.hpp"
#include "schema/protocol/transport.hpp"

namespace crosstune::inline schema {

/// What a route answers to GET.
template <class Report>
Report fetch(Transport& server, const char* path, const Query& query = {},
             const std::stop_token& stop = {}) {
    return decode<Report>(server.call({"GET", make_target(path, query)}, stop));
}

} // namespace crosstune::inline schema
