#pragma once

#include "server/queries/settings_files/settings_indexes.hpp"
#include "server/routes/route.hpp"

namespace crosstune::routes {

/// What a service remembers between look-ups.
struct LookUpMemory {
    queries::SettingsIndexes indexes;
    store::Revisions revisions;
};

/// The formats `settings` and `header` of `GET /v1/export`.
Response export_settings(Call& call, const std::string& format);

} // namespace crosstune::routes
