#include "agent/jobs/application/working_copy.hpp"

#include "agent/jobs/command/build_folder.hpp"
#include "system/errors.hpp"
#include "system/file.hpp"
#include "system/processes/environment.hpp"
#include "system/processes/write_limit.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <set>

namespace crosstune::jobs {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_copied_bytes = std::uintmax_t{2} << 30;
constexpr std::size_t most_copied_files = 10'000;
/// Of the files that one run writes.
constexpr std::size_t most_compared_bytes = std::size_t{256} << 20;

std::string start_of(const fs::path& file, std::size_t most_bytes) {
    std::error_code unreadable;
    std::string bytes(std::min<std::uintmax_t>(fs::file_size(file, unreadable), most_bytes), '\0');
    std::ifstream stream(file, std::ios::binary);
    bytes.resize(stream.read(bytes.data(), std::ssize(bytes)).gcount());
    return bytes;
}

bool is_within(const fs::path& path, const fs::path& folder) {
    const fs::path relative = path.lexically_relative(folder);
    return !relative.empty() && *relative.begin() != "..";
}

std::vector<fs::path> paths_in(const fs::path& folder) {
    std::error_code unreadable;
    return {fs::directory_iterator(folder, unreadable), fs::directory_iterator()};
}

} // namespace

WorkingCopy::WorkingCopy(const fs::path& folder, const fs::path& scratch)
    : scratch_(fs::weakly_canonical(scratch)), root_(scratch_ / "root") {
    if (!fs::is_directory(folder)) {
        throw Error("this node has no folder " + folder.string());
    }
    folder_ = fs::canonical(folder);
    fs::create_directories(root_);
    copy_tree(folder_);
}

fs::path WorkingCopy::place_of(const fs::path& original) const {
    return original.has_relative_path() ? root_ / original.relative_path() : root_;
}

bool WorkingCopy::has(const fs::path& original) const {
    return is_within(original.lexically_normal(), folder_);
}

void WorkingCopy::make(const fs::path& original, fs::file_type type) {
    const fs::path place = place_of(original);
    // Through a link, this would remove the user's own file.
    if (fs::canonical(place.parent_path()) != place.parent_path()) {
        throw Error("the copy of " + original.string() + " leads out of its folder");
    }
    fs::remove_all(place);
    if (type == fs::file_type::directory) {
        fs::create_directory(place);
    } else if (std::error_code unreadable;
               type == fs::file_type::regular && fs::copy_file(original, place, unreadable)) {
        fs::last_write_time(place, fs::last_write_time(original));
        backdate(place);
    } else if (unreadable == std::errc::no_space_on_device) {
        throw Error(fmt::format("cannot copy {}: {}", original.string(), unreadable.message()));
    } else {
        type = fs::file_type::symlink;
        fs::create_symlink(original, place);
    }
    entries_[place] = {original, type,
                       type == fs::file_type::regular ? fs::last_write_time(place)
                                                      : fs::file_time_type{}};
}

/// Makes it and the folders above it real folders of the copy, with links to what they hold.
void WorkingCopy::open_folder(const fs::path& original) {
    const auto known = entries_.find(place_of(original));
    if (!original.has_relative_path() ||
        (known != entries_.end() && known->second.type == fs::file_type::directory)) {
        return;
    }
    open_folder(original.parent_path());
    make(original, fs::file_type::directory);
    const std::vector<fs::path> inside =
        can_limit_writes() ? paths_in(original) : std::vector<fs::path>{};
    for (std::size_t i = 0; i < inside.size() && inside.size() < most_copied_files; ++i) {
        make(inside[i], fs::file_type::symlink);
    }
}

void WorkingCopy::copy_tree(const fs::path& original) {
    // Level by level, so that what is near the top comes first.
    for (std::deque<fs::path> waiting{original}; !waiting.empty(); waiting.pop_front()) {
        const fs::path& path = waiting.front();
        std::error_code unreadable;
        const fs::file_status status = fs::status(path, unreadable);
        const std::uintmax_t bytes =
            fs::is_regular_file(status) ? fs::file_size(path, unreadable) : 0;
        const auto known = entries_.find(place_of(path));
        const bool is_open =
            known != entries_.end() && known->second.type == fs::file_type::directory;
        const bool is_hidden_folder = path != original && path.filename().string().starts_with('.');
        if ((known != entries_.end() && known->second.type == fs::file_type::regular) ||
            (fs::is_directory(status) &&
             (is_hidden_folder || (path != original && is_within(scratch_, path)))) ||
            !(fs::is_directory(status) || fs::is_regular_file(status))) {
            continue;
        }
        open_folder(path.parent_path());
        if (fs::is_regular_file(status) && is_program(path) && start_of(path, 4) == "\177ELF") {
            make(path, fs::file_type::symlink); // It finds its libraries from where it really is.
        } else if (copied_files_ += is_open ? 0 : 1;
                   !is_open && (copied_bytes_ + bytes > most_copied_bytes ||
                                copied_files_ > most_copied_files)) {
            if (!can_limit_writes()) {
                throw Error(fmt::format(
                    "{} holds over {} or {} files, which is too much to copy; run "
                    "from a folder with only what the application needs",
                    original.string(), bytes_text(most_copied_bytes), most_copied_files));
            }
            make(path, fs::file_type::symlink);
        } else if (fs::is_regular_file(status)) {
            copied_bytes_ += bytes;
            make(path, fs::file_type::regular);
        } else if (!fs::is_symlink(path) ||
                   !is_within(fs::canonical(path.parent_path()), fs::canonical(path))) {
            open_folder(path);
            std::ranges::copy(paths_in(path), std::back_inserter(waiting));
        }
    }
}

std::string WorkingCopy::redirected(const std::string& word) {
    const std::size_t start = word.find('=') < word.find('/') ? word.find('=') + 1 : 0;
    const fs::path given = word.substr(start);
    const fs::path path = (folder_ / given).lexically_normal();
    const fs::path named = path.has_filename() ? path : path.parent_path();
    std::error_code unreadable;
    if (!contains(given.string(), '/') || !fs::is_directory(named.parent_path(), unreadable) ||
        !named.parent_path().has_relative_path() || is_within(named, "/dev") ||
        is_within(named, "/proc") || is_within(named, "/sys")) {
        return word;
    }
    // What the line names is copied, however much the working folder has taken.
    copied_bytes_ = copied_files_ = 0;
    open_folder(named.parent_path());
    copy_tree(named);
    return given.is_absolute() ? word.substr(0, start) + place_of(path).string() : word;
}

Files WorkingCopy::take_written() {
    Files written;
    std::size_t room = most_compared_bytes;
    std::map<fs::path, fs::file_type> changed;
    std::set<fs::path> intact;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root_)) {
        const fs::file_type type = entry.symlink_status().type();
        const auto known = entries_.find(entry.path());
        if (known != entries_.end() && known->second.type == type &&
            (type != fs::file_type::regular || known->second.written == entry.last_write_time())) {
            intact.insert(entry.path());
        } else {
            changed[entry.path()] = type;
        }
    }
    for (const auto& [path, type] : changed) {
        if (type == fs::file_type::regular) {
            room -= (written[path.lexically_relative(folder())] = start_of(path, room)).size();
        }
    }
    for (const auto& [path, type] : changed) {
        std::error_code gone_with_its_folder;
        fs::remove_all(path, gone_with_its_folder);
    }
    for (const auto& [place, entry] : std::map(entries_)) {
        if (!intact.contains(place)) {
            make(entry.original, entry.type);
        }
    }
    return written;
}

} // namespace crosstune::jobs
