#include "agent/preload/capture/capture.hpp"

#include "schema/launches/capture_files.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <set>

namespace crosstune::preload {
namespace {

bool save(const std::string& name, const std::string& content, const char* mode = "w") {
    const char* folder = std::getenv(capture_folder_variable);
    FILE* file = folder == nullptr ? nullptr : std::fopen((folder + ("/" + name)).c_str(), mode);
    if (file == nullptr) {
        return false;
    }
    const bool is_whole = std::fwrite(content.data(), 1, content.size(), file) == content.size();
    return std::fclose(file) == 0 && is_whole;
}

std::string sizes_text(const std::array<std::size_t, 3>& sizes, unsigned axes) {
    std::string text;
    for (unsigned axis = 0; axis < axes; ++axis) {
        text += (axis == 0 ? "" : " ") + std::to_string(sizes.at(axis));
    }
    return text;
}

/// Returns why it failed.
std::string save_launch(const CapturedLaunch& launch) {
    bool saved = save("global", sizes_text(launch.global, launch.axes)) &&
                 save("local", sizes_text(launch.local, launch.axes));
    for (const auto& [name, content] : launch.facts) {
        saved = saved && save(name, content);
    }
    std::set<const void*> arrays;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        const CapturedArgument& argument = launch.arguments[i];
        if (argument.read && !arrays.insert(argument.array).second) {
            return "two of its arguments are the same array, which a kernel.json cannot say";
        }
        const std::string name = std::to_string(i);
        saved = saved && (argument.read ? save(name + ".before", argument.read())
                          : argument.local_bytes > 0
                              ? save(name + ".local", std::to_string(argument.local_bytes))
                              : save(name + ".value", argument.value));
    }
    if (!launch.run()) {
        return "the launch failed";
    }
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        const CapturedArgument& argument = launch.arguments[i];
        saved = saved && (!argument.read || save(std::to_string(i) + ".after", argument.read()));
    }
    return saved ? "" : "its arrays could not be written; is the disk full?";
}

} // namespace

std::string wanted_kernel() {
    const char* name = std::getenv(capture_kernel_variable);
    return name == nullptr ? "" : name;
}

void note_other_kernel(const std::string& name) {
    static auto& seen = *new std::set<std::string>;
    if (seen.insert(name).second) {
        save("seen", name + "\n", "a");
    }
}

void write_capture(const CapturedLaunch& launch) {
    // Of several ranks, the first to come writes, and the others wait to be ended with it.
    if (!save("claimed", "", "wx")) {
        ::sleep(600);
        ::_exit(0);
    }
    const std::string fault = launch.fault.empty() ? save_launch(launch) : launch.fault;
    save(fault.empty() ? "done" : "fault", fault);
    ::_exit(0);
}

} // namespace crosstune::preload
