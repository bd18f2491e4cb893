// Files that the user asks for by name. All others are private.
#pragma once

#include <filesystem>
#include <string>

namespace crosstune::cli {

/// From now on, what this process and its children create is for this user alone.
void create_files_privately();

/// Who may read a new output: those whom the user's umask lets, or the user alone.
enum class Readers : unsigned char { by_umask, owner };

/// A file that exists keeps its mode. Throws InputError, and writes nothing, if the file is a
/// database or one of the files that lie beside one.
void write_output(const std::filesystem::path& file, const std::string& content,
                  Readers readers = Readers::by_umask);

/// Throws InputError if the name promises a picture or a document that the content is not.
void check_not_of_other_kind(const std::filesystem::path& file, const std::string& content);

/// Throws InputError for a kernel.json, and for a file that the one in its folder names.
void check_not_of_kernel(const std::filesystem::path& file);

} // namespace crosstune::cli
