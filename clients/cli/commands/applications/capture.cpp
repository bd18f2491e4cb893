#include "agent/jobs/application/application_runner.hpp"
#include "agent/jobs/application/preloading.hpp"
#include "clients/cli/drafts/from_capture.hpp"
#include "clients/cli/options/node_options.hpp"
#include "clients/cli/output/terminal.hpp"
#include "clients/cli/sweeps/application_line.hpp"
#include "schema/launches/capture_files.hpp"
#include "tuner/kernel/command_lines.hpp"

#include <fmt/core.h>

namespace crosstune::cli {
namespace {

struct CaptureOptions {
    std::string kernel;
    std::string output;
    std::vector<std::string> program;
};

/// Throws NotFound unless the launch was written.
void check_captured(const std::filesystem::path& folder, const std::string& kernel,
                    const Finished& finished) {
    if (const std::string fault = read_if_present(folder / "fault"); !fault.empty()) {
        throw Error(kernel + " cannot be captured: " + fault);
    }
    if (std::filesystem::exists(folder / "done")) {
        return;
    }
    const std::string seen = read_if_present(folder / "seen");
    throw NotFound(fmt::format(R"(the application {} and launched no kernel "{}" ({}){})",
                               finished.exit ? finished.exit->text() : "did not end", kernel,
                               seen.empty() ? "no launch through OpenCL or cuLaunchKernel was seen"
                                            : suggest(kernel, split(seen, '\n'), "its kernels"),
                               finished.succeeded() ? "" : "\n" + last_words(finished.output)));
}

ExitCode run(const CaptureOptions& options, const std::stop_token& stop) {
    if (options.program.empty()) {
        throw InputError(
            "give the program after --, as in `crosstune capture --kernel NAME -- ./app`");
    }
    const std::filesystem::path output = options.output.empty() ? options.kernel : options.output;
    if (std::filesystem::exists(output) &&
        !(std::filesystem::is_directory(output) && std::filesystem::is_empty(output))) {
        throw InputError(output.string() + " exists; name another folder with -o");
    }
    const Kernel application = application_package({options.program}).kernel;
    const build::CacheClaim claim(NodeOptions{}.host_setup().cache);
    const std::filesystem::path captured = claim.scratch() / "captured";
    create_private_folders(captured);
    jobs::WorkingCopy copy(application.command->folder, claim.scratch());
    const Command command = jobs::preloading(
        jobs::confined({.arguments = options.program, .input = application.command->input}, copy,
                       claim.scratch()),
        jobs::find_preloaded("libcrosstune_capture.so"),
        {{capture_folder_variable, captured}, {capture_kernel_variable, options.kernel}});
    check_captured(captured, options.kernel,
                   system::run_command(command, Seconds(application.timeout_s), stop));
    Files files;
    try {
        files = kernel_from_capture(captured, copy.folder());
    } catch (const InputError& error) {
        throw Error(options.kernel + " cannot be captured: " + error.what());
    }
    for (const auto& [path, content] : files) {
        write_output(output / path, content);
    }
    print(fmt::format("wrote the first launch of {} to {}; tune it with: crosstune sweep {}",
                      options.kernel, output.string(),
                      shell_word(output.is_absolute() ? output.string() : "./" + output.string())));
    return ExitCode::done;
}

} // namespace

Subcommand capture_command() {
    const auto o = std::make_shared<CaptureOptions>();
    return {Topic::kernels,
            "capture",
            "Write an application's OpenCL or NVRTC launch out as a kernel",
            {{"--kernel", "NAME", "The kernel function", &o->kernel, true},
             {"-o,--output", "FOLDER", "Where to write it (default: NAME)", &o->output}},
            [o](const std::stop_token& stop) { return run(*o, stop); },
            &o->program};
}

} // namespace crosstune::cli
