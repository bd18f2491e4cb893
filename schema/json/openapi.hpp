// The HTTP API as an OpenAPI document. Its schemas are derived from the field lists; api_routes.hpp
// and api_schemas.hpp hold the rest. A route is named by its method and path, such as
// `GET /v1/sweeps/{id}`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace crosstune::inline schema {

/// `needs_token` says which routes the server never opens to a caller without one.
std::string openapi_document(bool (*needs_token)(std::string_view route));

/// The query keys that the document gives a route. It does not build the document.
std::vector<std::string> documented_query_keys(std::string_view route);

} // namespace crosstune::inline schema
