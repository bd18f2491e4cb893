#pragma once

#include "server/store/database/sqlite.hpp"
#include "system/scratch_folder.hpp"

namespace crosstune::imports {

/// Whether a file that starts so is an SQLite database.
bool is_database(std::string_view start);

/// Another crosstune's database, which may be damaged or made up. It is opened as a private copy,
/// and brought to this release's format there.
class ForeignDatabase {
public:
    /// Throws InputError, naming `name`, unless the bytes are a sound crosstune database.
    ForeignDatabase(const std::string& name, std::string_view bytes);

    [[nodiscard]] store::Connection& connection() { return *connection_; }

private:
    ScratchFolder folder_{std::filesystem::temp_directory_path()};
    std::optional<store::Connection> connection_;
};

} // namespace crosstune::imports
