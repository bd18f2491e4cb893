#include "agent/build/compiler.hpp"

#include "agent/build/disk_room.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

namespace crosstune::build {
namespace {

/// From the first error on, which is what a reader wants first.
std::string excerpt(const std::string& output) {
    const std::size_t error = std::min({output.find("error:"), output.find("undefined reference"),
                                        output.find("multiple definition")});
    const std::size_t line = error == std::string::npos ? 0 : output.rfind('\n', error) + 1;
    const std::string text = trim(output.substr(line, 2000));
    return text.starts_with("./") ? text.substr(2) : text;
}

} // namespace

Finished BuildSite::run(std::vector<std::string> arguments, const std::stop_token& stop) const {
    Command command = local.command(std::move(arguments));
    command.folder = workspace.kernel_folder();
    command.environment["TMPDIR"] = workspace.scratch();
    command.environment["LC_ALL"] = "C";
    return run_despite_kills(command, Seconds(kernel.compile_timeout_s), stop);
}

std::vector<std::string> BuildSite::link_flags() const {
    const std::filesystem::path base = workspace.kernel_folder();
    std::vector<std::string> flags{"-Xlinker", "-z", "-Xlinker", "defs", "-Xlinker", "--trace"};
    const auto search = [&](const std::filesystem::path& folder) {
        flags.insert(flags.end(),
                     {"-L", base / folder, "-Xlinker", "-rpath", "-Xlinker", base / folder});
    };
    std::ranges::for_each(kernel.library_paths, search);
    for (const std::string& library : kernel.libraries) {
        if (package::is_library_file(library)) {
            search(std::filesystem::path(library).parent_path());
            flags.push_back(base / library);
        } else {
            flags.push_back(library.starts_with('-') ? library : "-l" + library);
        }
    }
    return flags;
}

bool may_have_lacked_memory(const Finished& finished) {
    // A driver outlives its child, and tells of it: these are GCC's, Clang's and collect2's words.
    return finished.exit && !finished.succeeded() && finished.exit->excess.empty() &&
           (finished.exit->signal == SIGKILL || finished.exit->code == 128 + SIGKILL ||
            contains_any(finished.output,
                         {"Killed signal terminated program", "unable to execute command: Killed",
                          "terminated with signal 9 "}));
}

std::optional<Measurement> overridden_parameter(const Kernel& kernel, const std::string& output) {
    for (const std::string& line : split(output, '\n')) {
        for (const Parameter& parameter : kernel.parameters) {
            // GCC's, Clang's and NVRTC's warnings.
            const auto says = [&](const char* before, const char* after) {
                return line.find(before + parameter.name + after) != std::string::npos;
            };
            if (parameter.is_macro && parameter.values.size() > 1 &&
                (says("\"", "\" redefined") || says("'", "' redefined") ||
                 says("'", "' macro redefined") || says("redefinition of macro \"", "\""))) {
                return Measurement{
                    .status = Status::compile_error,
                    .message = fmt::format("the source defines {0} itself, so the parameter has no "
                                           "effect; put that under #ifndef {0}\n{1}",
                                           parameter.name, line)};
            }
        }
    }
    return std::nullopt;
}

bool may_be_transient(const std::string& message) {
    return tells_of_node_fault(message) ||
           contains_any(message,
                        {"virtual memory exhausted", "out of memory", "Cannot allocate memory",
                         "failed to map segment", "CPU time limit exceeded",
                         "Resource temporarily unavailable", "No such file or directory",
                         "file not found", "could not open source file", "cannot open source file",
                         "Cannot open module file", "cannot find -l", "Permission denied",
                         "which this node lacks"});
}

Measurement build_failure(const Finished& finished, double limit_s) {
    if (!finished.exit) {
        return {.status = Status::timeout,
                .message =
                    fmt::format("the compiler did not finish in {} s (compile_timeout_s)", limit_s),
                .limit = Limit{limit_s, true}};
    }
    // These say nothing about the variant, and must not be stored as if they did.
    for (const std::string& line : split(finished.output + "\n" + finished.exit->text(), '\n')) {
        if (tells_of_node_fault(line) || line.find("cannot run /") != std::string::npos) {
            throw Error("the compiler cannot work on this node: " + line.substr(0, 2000) +
                        (tells_of_shortage(line) ? "" : " (see `ulimit -a`)"));
        }
    }
    const bool too_large = contains_any(finished.output, {"uses too much shared data",
                                                          "local memory limit exceeded"}) ||
                           (contains_any(finished.output, {"local memory ("}) &&
                            contains_any(finished.output, {") exceeds limit"}));
    const std::string message = excerpt(finished.output);
    return {.status = too_large ? Status::unsupported : Status::compile_error,
            .message = message.empty() || finished.exit->signal != 0
                           ? trim("the compiler " + finished.exit->text() + "\n" + message)
                           : message};
}

} // namespace crosstune::build
