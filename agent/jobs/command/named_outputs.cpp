#include "agent/jobs/command/named_outputs.hpp"

#include "agent/jobs/command/build_folder.hpp"

namespace crosstune::jobs {

namespace fs = std::filesystem;

void NamedOutputs::watch(const platform::Paths& files) {
    before_.clear();
    for (const std::string& file : files) {
        std::error_code absent;
        if (!fs::is_regular_file(file, absent)) {
            continue;
        }
        if (is_written(file) && fs::file_time_type::clock::now() - fs::last_write_time(file) <
                                    std::chrono::seconds(2)) {
            backdate(file);
        }
        before_[file] = fs::last_write_time(file);
    }
}

platform::Paths NamedOutputs::note_writes(const platform::Paths& files) {
    platform::Paths left;
    for (const std::string& file : files) {
        std::error_code absent;
        if (!fs::is_regular_file(file, absent)) {
            continue;
        }
        if (!before_.contains(file) || before_.at(file) != fs::last_write_time(file)) {
            written_.insert(file);
        } else if (is_written(file)) {
            left.insert(file);
        }
    }
    return left;
}

} // namespace crosstune::jobs
