#include "agent/jobs/command/build_folder.hpp"

#include <chrono>

namespace crosstune::jobs {

namespace fs = std::filesystem;

void backdate(const fs::path& file) {
    std::error_code absent;
    if (const auto written = fs::last_write_time(file, absent); !absent) {
        fs::last_write_time(file, written - std::chrono::seconds(4), absent);
    }
}

BuildFolder::BuildFolder(fs::path root, const std::set<fs::path>& rewritten)
    : root_(std::move(root)), copies_(root_.string() + ".copies") {
    fs::remove_all(copies_);
    for (const auto& [path, stamp] : look()) {
        if (stamp.type != fs::file_type::regular) {
            continue;
        }
        backdate(root_ / path);
        if (rewritten.contains(path)) {
            fs::create_directories((copies_ / path).parent_path());
            fs::copy_file(root_ / path, copies_ / path);
        }
    }
    built_ = look();
}

std::map<fs::path, BuildFolder::Stamp> BuildFolder::look() const {
    std::map<fs::path, Stamp> stamps;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root_)) {
        Stamp stamp{entry.symlink_status().type()};
        if (stamp.type == fs::file_type::regular) {
            stamp.size = entry.file_size();
            stamp.written = entry.last_write_time();
        }
        stamps[entry.path().lexically_relative(root_)] = stamp;
    }
    return stamps;
}

bool BuildFolder::restore(std::set<fs::path>& rewritten) {
    std::map<fs::path, Stamp> now = look();
    for (const auto& [path, stamp] : now) {
        if (const auto was = built_.find(path); was == built_.end() || was->second != stamp) {
            std::error_code gone_with_its_folder;
            fs::remove_all(root_ / path, gone_with_its_folder);
        }
    }
    bool is_whole = true;
    for (const auto& [path, stamp] : built_) {
        if (now.contains(path) && now.at(path) == stamp) {
            continue;
        }
        if (stamp.type == fs::file_type::directory) {
            fs::create_directories(root_ / path);
        } else if (fs::is_regular_file(copies_ / path)) {
            fs::copy_file(copies_ / path, root_ / path);
            fs::last_write_time(root_ / path, stamp.written);
        } else {
            rewritten.insert(path);
            is_whole = false;
        }
    }
    return is_whole;
}

} // namespace crosstune::jobs
