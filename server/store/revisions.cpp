#include "server/store/revisions.hpp"

namespace crosstune::store {

std::int64_t revision_of(Connection& db, const std::string& name) {
    // The sum keeps SQLite from walking the index of revisions.
    return db.integer("SELECT max(revision + 0) FROM kernels WHERE name = ?", name);
}

std::shared_ptr<std::atomic<std::int64_t>> Revisions::latest_of(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    auto& latest = latest_[name];
    return latest ? latest : latest = std::make_shared<std::atomic<std::int64_t>>(0);
}

std::vector<std::string> Revisions::catch_up(Connection& db) {
    struct Seen {
        std::int64_t revision = 0;
    };
    std::int64_t& seen = db.memo<Seen>().revision;
    std::map<std::string, std::int64_t> changed;
    for (Rows rows = db.query(
             "SELECT name, revision FROM kernels WHERE revision > ? ORDER BY revision", seen);
         rows.next();) {
        seen = changed[rows.text(0)] = rows.integer(1);
    }
    std::vector<std::string> names;
    for (const auto& [name, revision] : changed) {
        if (latest_of(name)->exchange(revision) != revision) {
            names.push_back(name);
        }
    }
    return names;
}

Freshness Revisions::freshness(Connection& db, const std::string& name) {
    return {latest_of(name), revision_of(db, name)};
}

} // namespace crosstune::store
