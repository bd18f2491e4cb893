#pragma once

#include "server/routes/route.hpp"

namespace crosstune::routes {

/// The formats `settings` and `header` of `GET /v1/export`.
Response export_settings(Call& call, const std::string& format);

} // namespace crosstune::routes
