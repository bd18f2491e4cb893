#include "server/imports/imported_values.hpp"

#include "schema/json/wire.hpp"
#include "tuner/exchange/spelling.hpp"

#include <algorithm>
#include <set>

namespace crosstune {
namespace {

void store_value(Connection& db, std::int64_t series, const std::string& name, const Value& value) {
    db.run("INSERT OR IGNORE INTO imported_values VALUES (?, ?, ?)", series, name,
           encode(Settings{{name, value}}));
}

} // namespace

void list_values(Connection& db, std::int64_t series) {
    db.run("DELETE FROM imported_values WHERE series = ?", series);
    std::set<std::pair<std::string, Value>> seen;
    for (Rows rows =
             db.query("SELECT DISTINCT settings FROM measurements WHERE series = ?", series);
         rows.next();) {
        for (const auto& [name, value] : decode<Settings>(rows.text(0))) {
            if (seen.emplace(name, value).second) {
                store_value(db, series, name, value);
            }
        }
    }
}

ValueSpellings::ValueSpellings(Connection& db, std::int64_t kernel) : db_(db) {
    Rows rows = db.query(R"(
        SELECT v.series, v.setting FROM series s JOIN imported_values v ON v.series = s.id
        WHERE s.kernel = ? ORDER BY s.id)",
                         kernel);
    while (rows.next()) {
        for (const auto& [name, value] : decode<Settings>(rows.text(1))) {
            if (!of_kernel_.contains(name)) {
                names_.emplace(name_key(name), name);
            }
            of_kernel_[name].emplace(value_key(value), value);
            of_series_[rows.integer(0)][name].emplace(value_key(value), value);
        }
    }
}

const std::string& ValueSpellings::name_for(const std::string& name, const Settings& row) {
    if (const auto exact = of_kernel_.find(name); exact != of_kernel_.end()) {
        return exact->first;
    }
    const std::string key = name_key(name);
    // `N` and `n` in one row are two parameters.
    const auto is_namesake = [&](const auto& setting) { return name_key(setting.first) == key; };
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
        const Value key = value_key(value);
        const auto [stored, is_new] = own[name].try_emplace(key);
        if (is_new) {
            stored->second = of_kernel_[name].try_emplace(key, value).first->second;
            store_value(db_, series, name, stored->second);
        }
        spelt.emplace(name, stored->second);
    }
    return spelt;
}

} // namespace crosstune
