// Finds the kernel, problem, platform, parameters and values that a file means, however it spells
// them. Settings are compared as stored text, so they take the spelling that their kernel has.
#pragma once

#include "schema/platform.hpp"
#include "schema/value.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::imports {

/// `@` would read as a version, and a comma as a list of platforms.
std::string storable_name(const std::string& name, char reserved);

/// The stored name of the imported kernel that is spelt so, or else `name`. Letter case counts if
/// `is_typed`, since the user will ask for it by that name.
std::string kernel_spelt(store::Connection& db, const std::string& name, bool is_typed);

/// The names and aliases of platforms, by `name_key`.
class PlatformSpellings {
public:
    explicit PlatformSpellings(store::Connection& db);

    /// The stored name or alias that is spelt so; else `name`, which counts as stored from now on.
    std::string spelt(const std::string& name);

    /// Other platforms that a new one may be.
    [[nodiscard]] std::vector<std::string> similar_to(const std::string& name) const;

private:
    store::Connection& db_;
    std::map<std::string, std::string> names_;
    std::vector<std::string> earlier_;
};

/// A kernel's problems. `N=8` is `n=8`, and `x=8,y=1` is `x=8`.
class ProblemSpellings {
public:
    ProblemSpellings(store::Connection& db, std::int64_t kernel);

    /// The stored problem that is spelt so; else `problem`, which counts as stored from now on.
    Problem spelt(const Problem& problem);

    [[nodiscard]] bool has_sizes() const;

private:
    std::map<Problem, Problem> problems_;
    std::map<std::string, std::string> names_;
};

/// Lists the series' values anew from its measurements.
void list_values(store::Connection& db, std::int64_t series);

/// Of one kernel, whose series' values must be listed. New values are listed as they come.
class ValueSpellings {
public:
    ValueSpellings(store::Connection& db, std::int64_t kernel);

    /// As the series has each name and value; else as another series has; else as they are.
    Settings spelt(std::int64_t series, const Settings& settings);

private:
    /// By parameter, and then by `value_key`.
    using Values = std::map<std::string, std::map<Value, Value>>;

    const std::string& name_for(const std::string& name, const Settings& row);

    store::Connection& db_;
    Values of_kernel_;
    std::map<std::int64_t, Values> of_series_;
    /// By `name_key`.
    std::multimap<std::string, std::string> names_;
};

} // namespace crosstune::imports
