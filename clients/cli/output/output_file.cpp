#include "clients/cli/output/output_file.hpp"

#include "server/store/database/database_files.hpp"
#include "system/errors.hpp"
#include "system/file.hpp"
#include "system/text.hpp"
#include "tuner/package/package.hpp"

#include <sys/stat.h>

#include <fstream>
#include <memory>

namespace crosstune::cli {
namespace {

namespace fs = std::filesystem;

constexpr mode_t private_umask = 0077;
mode_t users_umask = private_umask;

} // namespace

void create_files_privately() { users_umask = ::umask(private_umask); }

void write_output(const fs::path& file, const std::string& content, Readers readers) {
    if (const auto database = store::database_that_has(file)) {
        throw InputError(file.string() + " is " +
                         (*database == fs::weakly_canonical(fs::absolute(file))
                              ? "a database"
                              : "a file of the database " + database->string()) +
                         ", and is not overwritten; name another file");
    }
    ::umask(readers == Readers::by_umask ? users_umask : private_umask);
    const std::shared_ptr<void> at_exit(nullptr, [](void*) { ::umask(private_umask); });
    const fs::file_status old = fs::symlink_status(file);
    if (fs::exists(old) && !fs::is_regular_file(old)) {
        // Replacing a link or a device, as write_file would, is not what was asked.
        if (!(std::ofstream(file, std::ios::binary) << content << std::flush)) {
            throw_system_error("cannot write " + file.string());
        }
        return;
    }
    fs::create_directories(fs::absolute(file).parent_path());
    if (fs::exists(old) && readers == Readers::by_umask) {
        ::umask(0);
        write_file(file, content, Durability::cached, static_cast<unsigned>(old.permissions()));
    } else {
        write_file(file, content, Durability::cached, 0666);
    }
}

void check_not_of_other_kind(const fs::path& file, const std::string& content) {
    const std::string ending = lower_case(file.extension().string());
    const std::vector<std::string> never_written{".pdf", ".ps",   ".eps", ".png", ".jpg", ".jpeg",
                                                 ".doc", ".docx", ".odt", ".xls", ".xlsx"};
    if (contains(never_written, ending) || (ending == ".svg" && !content.starts_with("<svg"))) {
        throw InputError(file.string() + ": this command does not write " +
                         upper_case(ending.substr(1)) + "; its --help says what it does write");
    }
}

void check_not_of_kernel(const fs::path& file) {
    if (!fs::is_regular_file(file)) {
        return;
    }
    const fs::path whole = fs::canonical(file);
    const fs::path manifest = whole.parent_path() / "kernel.json";
    if (!fs::is_regular_file(manifest)) {
        return;
    }
    Bundle bundle;
    try {
        bundle = package::load_package(manifest).bundle;
    } catch (const Error&) {
        bundle = {}; // What a faulty kernel.json names cannot be told.
    }
    if (whole == manifest ||
        bundle.files.contains(fs::path(bundle.manifest).parent_path() / whole.filename())) {
        throw InputError(file.string() +
                         " is a file of a kernel, and is not overwritten; name another file");
    }
}

} // namespace crosstune::cli
