#pragma once

#include "schema/advice.hpp"
#include "server/queries/subject.hpp"

namespace crosstune {

/// These throw NotFound if a platform that was asked for has no best, or there is too little to
/// compare.
AdviceReport advice_for(Connection& db, Subject subject, const std::string& source,
                        const std::vector<std::string>& destinations, double threshold);
PortableReport portable_for(Connection& db, const Subject& subject, double threshold);

} // namespace crosstune
