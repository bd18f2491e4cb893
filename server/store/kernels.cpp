#include "server/store/kernels.hpp"

#include "schema/json/wire.hpp"
#include "system/dates.hpp"
#include "system/hash.hpp"
#include "tuner/manifest/manifest.hpp"
#include "tuner/package/unused_parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

namespace crosstune::store {
namespace {

struct Version {
    std::int64_t id;
    std::string hash;
};

/// The most recently submitted first.
std::vector<Version> versions_of(Connection& db, const std::string& name) {
    std::vector<Version> versions;
    Rows rows = db.query(
        "SELECT k.id, k.version FROM kernels k LEFT JOIN bundles b ON b.kernel = k.id "
        "WHERE k.name = ? AND k.version <> 'withdrawn' GROUP BY k.id ORDER BY max(b.recency) DESC",
        name);
    while (rows.next()) {
        versions.push_back({rows.integer(0), rows.text(1)});
    }
    return versions;
}

/// Every lease, round and look-up needs its kernel, and copying one is quicker than parsing it.
Kernel parsed_kernel(const std::string& text, const std::string& path) {
    constexpr std::size_t most_kept_bytes = 1 << 20;
    static std::mutex mutex;
    static std::map<std::pair<std::string, std::string>, Kernel> kept;
    static std::size_t kept_bytes = 0;
    std::unique_lock lock(mutex);
    if (const auto found = kept.find({text, path}); found != kept.end()) {
        return found->second;
    }
    lock.unlock();
    Kernel kernel = manifest::parse_kernel(text, path);
    lock.lock();
    if ((kept_bytes += text.size()) > most_kept_bytes || kept.size() >= 256) {
        kept.clear();
        kept_bytes = text.size();
    }
    kept.try_emplace({text, path}, kernel);
    return kernel;
}

void note_unused(Connection& db, std::int64_t bundle, const package::Package& package) {
    db.run("UPDATE bundles SET unused = ? WHERE id = ?", encode(package::find_unused(package)),
           bundle);
}

void rule_out_unlisted(Kernel& kernel, const Kernel& earlier) {
    for (Parameter& parameter : kernel.parameters) {
        const Parameter* was = find_parameter(earlier, parameter.name);
        if (was == nullptr) {
            throw InputError("manifest: it is not of this version of " + kernel.name);
        }
        const std::set<Value> listed(parameter.values.begin(), parameter.values.end());
        std::ranges::copy_if(was->values,
                             std::inserter(parameter.ruled_out, parameter.ruled_out.end()),
                             [&](const Value& value) { return !listed.contains(value); });
        parameter.is_used = parameter.is_used && was->is_used;
    }
}

} // namespace

std::vector<std::string> kernel_names(Connection& db) {
    return db.texts("SELECT DISTINCT name FROM kernels WHERE version <> 'withdrawn' ORDER BY name");
}

std::string application_of(Connection& db, std::int64_t kernel) {
    return db.text("SELECT application FROM kernels WHERE id = ?", kernel).value_or("");
}

std::vector<Problem> problems_of(Connection& db, std::int64_t kernel) {
    std::vector<Problem> problems;
    Rows rows = db.query("SELECT problem FROM series WHERE kernel = ? GROUP BY problem "
                         "ORDER BY problem = '', count(*) DESC, min(id)",
                         kernel);
    while (rows.next()) {
        problems.push_back(parse_problem(rows.text(0)));
    }
    return problems;
}

std::int64_t store_imported_kernel(Connection& db, const std::string& name,
                                   const std::string& application) {
    db.run(R"(
        UPDATE OR IGNORE kernels SET version = ?2, application = name
        WHERE name = ?1 AND version = 'withdrawn')",
           name, imported_version);
    return db.integer(
        "INSERT INTO kernels (name, version, application) VALUES (?1, ?2, iif(?3 = '', ?1, ?3)) "
        "ON CONFLICT DO UPDATE SET application = iif(?3 = '', application, ?3) RETURNING id",
        name, imported_version, application);
}

void withdraw_imported_kernel(Connection& db, std::int64_t kernel) {
    db.run("UPDATE OR REPLACE kernels SET version = 'withdrawn', application = '' WHERE id = ?",
           kernel);
    db.run("INSERT INTO changed_kernels VALUES (?)", kernel);
}

StoredKernel store_kernel(Connection& db, const package::Package& package) {
    StoredKernel stored{.bundle_hash = hash_of(package.bundle),
                        .version = package::version_of(package),
                        .kernel = package.kernel};
    stored.id = db.integer("INSERT INTO kernels (name, version, application) VALUES (?1, ?2, ?3) "
                           "ON CONFLICT DO UPDATE SET application = ?3 RETURNING id",
                           package.kernel.name, stored.version, package.kernel.application);
    stored.bundle = db.integer(R"(
        INSERT INTO bundles (hash, kernel, manifest, recency, submitted_ms)
        VALUES (?, ?, ?, (SELECT coalesce(max(recency), 0) + 1 FROM bundles), ?)
        ON CONFLICT DO UPDATE SET recency = excluded.recency, submitted_ms = excluded.submitted_ms
        RETURNING id)",
                               stored.bundle_hash, stored.id, package.bundle.manifest, now_ms());
    note_unused(db, stored.bundle, package);
    for (const auto& [path, content] : package.bundle.files) {
        const std::string hash = sha256(content);
        db.run("INSERT OR IGNORE INTO contents VALUES (?, ?)", hash, Blob{content});
        db.run("INSERT OR IGNORE INTO bundle_files VALUES (?, ?, ?)", stored.bundle, path, hash);
    }
    return stored;
}

StoredKernel kernel_of_bundle(Connection& db, std::int64_t bundle) {
    Rows row = db.query(
        R"(
        SELECT k.id, b.hash, k.version, b.manifest, c.bytes, b.unused
        FROM bundles b JOIN kernels k ON k.id = b.kernel
        JOIN bundle_files f ON f.bundle = b.id AND f.path = b.manifest
        JOIN contents c USING (sha256)
        WHERE b.id = ?)",
        bundle);
    if (!row.next()) {
        throw Error(fmt::format("{}: bundle {} is missing", db.path(), bundle));
    }
    StoredKernel stored{row.integer(0), bundle, row.text(1), row.text(2),
                        parsed_kernel(row.text(4), row.text(3))};
    package::mark_unused(stored.kernel,
                         decode<std::vector<std::string>>(row.optional_text(5).value_or("[]")));
    return stored;
}

void complete_bundles(Connection& db, std::int64_t kernel) {
    for (const std::int64_t bundle :
         db.integers("SELECT id FROM bundles WHERE kernel = ? AND unused IS NULL", kernel)) {
        const StoredKernel stored = kernel_of_bundle(db, bundle);
        note_unused(db, bundle, {stored.kernel, load_bundle(db, stored.bundle_hash)});
    }
}

StoredKernel with_manifest(Connection& db, StoredKernel stored, const std::string& manifest) {
    if (stored.is_imported()) {
        throw InputError("manifest: imported results have no kernel.json");
    }
    stored.kernel = manifest::parse_kernel(manifest, "manifest");
    stored.other_manifest = sha256(manifest);
    for (Rows rows = db.query("SELECT id FROM bundles WHERE kernel = ?", stored.id); rows.next();) {
        const Kernel earlier = kernel_of_bundle(db, rows.integer(0)).kernel;
        if (earlier.name != stored.kernel.name ||
            keys_of(earlier.problem) != keys_of(stored.kernel.problem)) {
            throw InputError("manifest: it is not of this version of " + earlier.name);
        }
        rule_out_unlisted(stored.kernel, earlier);
        for (auto& [backend, on_backend] : stored.kernel.by_backend) {
            auto narrowed = std::make_shared<Kernel>(*on_backend);
            rule_out_unlisted(*narrowed, kernel_on(earlier, backend));
            on_backend = std::move(narrowed);
        }
    }
    return stored;
}

StoredKernel latest_of_version(Connection& db, std::int64_t kernel) {
    if (const auto name = db.text("SELECT name FROM kernels WHERE id = ? AND version = ?", kernel,
                                  imported_version)) {
        StoredKernel stored{.id = kernel, .version = std::string(imported_version)};
        stored.kernel.name = *name;
        if (const std::vector<Problem> problems = problems_of(db, kernel); !problems.empty()) {
            stored.kernel.problem = problems.front();
        }
        return stored;
    }
    return kernel_of_bundle(
        db, db.integer("SELECT id FROM bundles WHERE kernel = ? ORDER BY recency DESC LIMIT 1",
                       kernel));
}

StoredKernel find_kernel(Connection& db, const std::string& reference) {
    const std::size_t at = reference.find('@');
    const std::string name = reference.substr(0, at);
    std::vector<Version> versions = versions_of(db, name);
    if (versions.empty()) {
        const std::vector<std::string> names = kernel_names(db);
        throw NotFound(fmt::format(R"(unknown kernel "{}" ({}))", name,
                                   names.empty() ? "nothing has been swept into this database yet"
                                                 : suggest(name, names, "kernels")));
    }
    if (at != std::string::npos) {
        const std::string start = reference.substr(at + 1);
        std::erase_if(versions,
                      [&](const Version& version) { return !version.hash.starts_with(start); });
        if (versions.empty()) {
            throw NotFound(fmt::format(
                "{} has not been swept; `crosstune kernels` lists the versions that were",
                reference));
        }
        if (versions.size() > 1) {
            throw NotFound(
                fmt::format(R"({} versions of {} start with "{}"; `crosstune kernels` lists them)",
                            versions.size(), name, start));
        }
    }
    return latest_of_version(db, versions.front().id);
}

Bundle load_bundle(Connection& db, const std::string& hash) {
    Bundle bundle;
    Rows rows = db.query(
        "SELECT b.manifest, f.path, c.bytes FROM bundles b JOIN bundle_files f ON f.bundle = b.id "
        "JOIN contents c USING (sha256) WHERE b.hash = ?",
        hash);
    while (rows.next()) {
        bundle.manifest = rows.text(0);
        bundle.files[rows.text(1)] = rows.text(2);
    }
    if (bundle.files.empty()) {
        throw NotFound("unknown bundle " + hash);
    }
    return bundle;
}

std::vector<KernelEntry> list_kernels(Connection& db) {
    std::vector<KernelEntry> entries;
    for (const std::string& name : kernel_names(db)) {
        const StoredKernel latest = find_kernel(db, name);
        KernelEntry entry{
            .name = name,
            .application = application_of(db, latest.id),
            .version = latest.version,
            .language = latest.is_imported() ? "" : to_text(latest.kernel.language),
            .submitted_at =
                latest.is_imported()
                    ? ""
                    : timestamp_text(db.integer("SELECT submitted_ms FROM bundles WHERE id = ?",
                                                latest.bundle)),
            .measurements =
                db.integer("SELECT sum(stored) FROM series WHERE kernel = ?", latest.id)};
        for (const Version& version : versions_of(db, name)) {
            entry.versions.push_back(version.hash);
            if (version.id != latest.id) {
                entry.earlier_problems[version.hash] = problems_of(db, version.id);
            }
        }
        entry.problem = latest.kernel.problem;
        entry.problems = problems_of(db, latest.id);
        const auto manifest = db.text(R"(
            SELECT max(f.sha256)
            FROM bundles b JOIN bundle_files f ON f.bundle = b.id AND f.path = b.manifest
            WHERE b.kernel = ? GROUP BY b.kernel HAVING count(DISTINCT f.sha256) = 1)",
                                      latest.id);
        entry.manifest_sha256 = manifest.value_or("");
        entries.push_back(std::move(entry));
    }
    return entries;
}

} // namespace crosstune::store
