#include "server/store/tokens.hpp"

#include "schema/file.hpp"
#include "schema/hash.hpp"
#include "schema/measurement.hpp"

namespace crosstune {

void ensure_admin_token(Connection& db, const std::filesystem::path& file) {
    // A file that this database did not issue may have been planted, so it is replaced.
    if (std::filesystem::exists(file) && is_valid_token(db, trim(read_file(file)))) {
        return;
    }
    const std::string token = random_hex(64);
    write_file(file, token + "\n", Durability::on_disk, 0600);
    db.run("DELETE FROM tokens WHERE role = 'admin'");
    db.run("INSERT INTO tokens VALUES (?, 'admin', ?)", sha256(token), now_ms());
}

bool is_valid_token(Connection& db, std::string_view token) {
    return db.integer("SELECT count(*) FROM tokens WHERE sha256 = ?", sha256(token)) > 0;
}

} // namespace crosstune
