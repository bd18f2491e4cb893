// The parameters and values of imported results. Settings are compared as stored text, so a file's
// are given the spelling that their kernel has already.
#pragma once

#include "schema/value.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune {

/// Lists the series' values anew from its measurements.
void list_values(Connection& db, std::int64_t series);

/// `known`, with some value for each other parameter that any row of the series has.
Settings imported_parameters(Connection& db, std::int64_t series, Settings known = {});

/// Of one kernel, whose series' values must be listed. New values are listed as they come.
class ValueSpellings {
public:
    ValueSpellings(Connection& db, std::int64_t kernel);

    /// As the series has each name and value; else as another series has; else as they are.
    Settings spelt(std::int64_t series, const Settings& settings);

private:
    /// By parameter, and then by `value_key`.
    using Values = std::map<std::string, std::map<Value, Value>>;

    const std::string& name_for(const std::string& name, const Settings& row);

    Connection& db_;
    Values of_kernel_;
    std::map<std::int64_t, Values> of_series_;
    /// By `name_key`.
    std::multimap<std::string, std::string> names_;
};

} // namespace crosstune
