#include "server/imports/spellings.hpp"

#include "schema/json/wire.hpp"
#include "server/store/kernels.hpp"
#include "server/store/platforms.hpp"
#include "tuner/exchange/csv/csv_table.hpp"
#include "tuner/exchange/spelling.hpp"

#include <algorithm>
#include <set>

namespace crosstune::imports {
namespace {

Problem problem_key(const Problem& problem) {
    Problem key;
    for (const auto& [name, size] : problem) {
        // Sizes such as `N` and `n` in one problem are two.
        if (!key.emplace(exchange::name_key(name), size).second) {
            return problem;
        }
    }
    for (const char* axis : {"z", "y"}) {
        if (key.contains("x") && key.contains(axis) && key[axis] == 1 &&
            key.rbegin()->first == axis) {
            key.erase(axis);
        }
    }
    return key;
}

void store_value(store::Connection& db, std::int64_t series, const std::string& name,
                 const Value& value) {
    db.run("INSERT OR IGNORE INTO imported_values VALUES (?, ?, ?)", series, name,
           encode(Settings{{name, value}}));
}

} // namespace

std::string storable_name(const std::string& name, char reserved) {
    return exchange::plain_name(join(split(name, reserved), " "));
}

std::string kernel_spelt(store::Connection& db, const std::string& name, bool is_typed) {
    if (db.integer("SELECT 1 FROM kernels WHERE name = ? AND version = ?", name,
                   imported_version) != 0) {
        return name;
    }
    const auto names =
        db.texts("SELECT name FROM kernels WHERE version = ? ORDER BY id", imported_version);
    const auto found = std::ranges::find_if(names, [&](const std::string& stored) {
        return is_typed ? exchange::plain_name(stored) == name
                        : exchange::name_key(stored) == exchange::name_key(name);
    });
    if (found == names.end()) {
        return name;
    }
    // Nobody can type a name with an invisible character in it.
    const std::string plain = exchange::plain_name(*found);
    db.run(R"(
        UPDATE OR IGNORE kernels
        SET name = ?2, application = iif(application = name, ?2, application)
        WHERE name = ?1 AND version = ?3)",
           *found, plain, imported_version);
    return plain;
}

PlatformSpellings::PlatformSpellings(store::Connection& db) : db_(db) {
    for (store::Rows rows = db.query("SELECT name FROM platforms ORDER BY id"); rows.next();) {
        names_.emplace(exchange::name_key(rows.text(0)), earlier_.emplace_back(rows.text(0)));
    }
    for (const std::string& alias : db.texts("SELECT alias FROM platform_aliases ORDER BY alias")) {
        names_.emplace(exchange::name_key(alias), alias);
    }
}

std::string PlatformSpellings::spelt(const std::string& name) {
    if (store::platform_id(db_, name) != 0) {
        return name;
    }
    const std::string& stored = names_.emplace(exchange::name_key(name), name).first->second;
    // Nobody can type a name with an invisible character in it.
    if (const std::string plain = exchange::plain_name(stored); plain != stored) {
        db_.run("INSERT OR IGNORE INTO platform_aliases (alias, platform) VALUES (?, ?)", plain,
                store::platform_id(db_, stored));
    }
    return stored;
}

std::vector<std::string> PlatformSpellings::similar_to(const std::string& name) const {
    const std::string key = exchange::csv_key(name);
    std::vector<std::string> similar;
    std::ranges::copy_if(earlier_, std::back_inserter(similar), [&](const std::string& other) {
        return key.size() > 2 && exchange::csv_key(other).find(key) != std::string::npos;
    });
    return similar;
}

ProblemSpellings::ProblemSpellings(store::Connection& db, std::int64_t kernel) {
    for (const Problem& problem : store::problems_of(db, kernel)) {
        problems_.emplace(problem_key(problem), problem);
        for (const auto& [name, size] : problem) {
            names_.emplace(exchange::name_key(name), name);
        }
    }
}

Problem ProblemSpellings::spelt(const Problem& problem) {
    Problem named;
    for (const auto& [name, size] : problem) {
        named.emplace(
            names_.emplace(exchange::name_key(name), exchange::plain_name(name)).first->second,
            size);
    }
    return problems_.emplace(problem_key(problem), named.size() == problem.size() ? named : problem)
        .first->second;
}

bool ProblemSpellings::has_sizes() const {
    return !problems_.empty() && !problems_.rbegin()->first.empty();
}

void list_values(store::Connection& db, std::int64_t series) {
    db.run("DELETE FROM imported_values WHERE series = ?", series);
    std::set<std::pair<std::string, Value>> seen;
    for (store::Rows rows =
             db.query("SELECT DISTINCT settings FROM measurements WHERE series = ?", series);
         rows.next();) {
        for (const auto& [name, value] : decode<Settings>(rows.text(0))) {
            if (seen.emplace(name, value).second) {
                store_value(db, series, name, value);
            }
        }
    }
}

ValueSpellings::ValueSpellings(store::Connection& db, std::int64_t kernel) : db_(db) {
    store::Rows rows = db.query(R"(
        SELECT v.series, v.setting FROM series s JOIN imported_values v ON v.series = s.id
        WHERE s.kernel = ? ORDER BY s.id)",
                                kernel);
    while (rows.next()) {
        for (const auto& [name, value] : decode<Settings>(rows.text(1))) {
            if (!of_kernel_.contains(name)) {
                names_.emplace(exchange::name_key(name), name);
            }
            of_kernel_[name].emplace(exchange::value_key(value), value);
            of_series_[rows.integer(0)][name].emplace(exchange::value_key(value), value);
        }
    }
}

const std::string& ValueSpellings::name_for(const std::string& name, const Settings& row) {
    if (const auto exact = of_kernel_.find(name); exact != of_kernel_.end()) {
        return exact->first;
    }
    const std::string key = exchange::name_key(name);
    // `N` and `n` in one row are two parameters.
    const auto is_namesake = [&](const auto& setting) {
        return exchange::name_key(setting.first) == key;
    };
    if (names_.count(key) == 1 && std::ranges::count_if(row, is_namesake) == 1) {
        return names_.find(key)->second;
    }
    return names_.emplace(key, name)->second;
}

Settings ValueSpellings::spelt(std::int64_t series, const Settings& settings) {
    Values& own = of_series_[series];
    Settings spelt;
    for (const auto& [given, value] : settings) {
        const std::string& name = name_for(given, settings);
        const Value key = exchange::value_key(value);
        const auto [stored, is_new] = own[name].try_emplace(key);
        if (is_new) {
            stored->second = of_kernel_[name].try_emplace(key, value).first->second;
            store_value(db_, series, name, stored->second);
        }
        spelt.emplace(name, stored->second);
    }
    return spelt;
}

} // namespace crosstune::imports
