#include "clients/cli/options/best_look_up.hpp"
#include "clients/cli/options/connection.hpp"
#include "clients/cli/options/translated_kernel.hpp"
#include "clients/cli/options/translator.hpp"
#include "clients/cli/output/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::cli {
namespace {

namespace fs = std::filesystem;

struct TransformOptions {
    translator::Request request;
    std::string output;
    std::vector<std::string> include_paths;
    std::vector<std::string> definitions;
    std::vector<std::string> settings;
    std::string platform;
    SelectionOptions selection;
    ConnectionOptions connection;
};

fs::path kernel_folder(const TransformOptions& options) {
    const fs::path beside = fs::path(options.request.file).parent_path();
    if (!options.selection.kernel.empty()) {
        return options.selection.kernel;
    }
    if (!fs::exists(beside / "kernel.json")) {
        throw InputError("--platform needs the kernel that was tuned, and there is no kernel.json "
                         "beside " +
                         options.request.file + "; give its folder with --kernel");
    }
    return beside.empty() ? "." : beside;
}

void keep_input(const TransformOptions& options, const fs::path& input, const std::string& what) {
    if (std::error_code absent; fs::equivalent(input, options.output, absent)) {
        throw InputError(fmt::format("-o names {}, {}, which would be lost", options.output, what));
    }
}

/// The layouts were tuned together with the other parameters, so those are written out too.
void apply_best(TransformOptions& options, const std::stop_token& stop) {
    const package::Package package =
        with_layouts_translated(package::load_package(kernel_folder(options)));
    const Kernel& kernel = package.kernel;
    const fs::path folder = fs::absolute(kernel.origin).parent_path();
    const fs::path within = fs::path(package.bundle.manifest).parent_path();
    for (const auto& [path, text] : package.bundle.files) {
        keep_input(options, folder / fs::path(path).lexically_proximate(within),
                   "a file of the kernel");
    }
    const BestReport best =
        look_up_best(*options.connection.connect(),
                     {{"kernel", kernel.name + "@" + package::version_of(package)},
                      {"problem", options.selection.problem},
                      {"platform", options.platform}},
                     stop);
    if (best.match == Match::by_default) {
        throw NotFound(fmt::format("this version of {} has no best on {}; `crosstune sweep` "
                                   "finds one",
                                   kernel.name, best.platform));
    }
    note(fmt::format("{} on {} (match: {})", to_text(best.settings), best.platform,
                     to_text(best.match)));
    translator::Request& request = options.request;
    const Settings macros = source_macros(kernel, best.settings, best.problem);
    for (const auto& [name, value] : macros) {
        request.settings.try_emplace(name, to_text(value));
    }
    const std::vector<std::string> flags = compiler_options(kernel, request.file, {}, folder);
    request.flags.insert(request.flags.begin(), flags.begin(), flags.end());
}

void complete_request(TransformOptions& options) {
    translator::Request& request = options.request;
    if (!fs::is_regular_file(request.file)) {
        throw InputError(request.file + ": no such file");
    }
    if (std::error_code absent; fs::equivalent(request.file, options.output, absent)) {
        throw InputError("-o names the input file, whose directives would be lost");
    }
    if (options.platform.empty() &&
        !(options.selection.kernel + options.selection.problem).empty()) {
        throw InputError("--kernel and --problem choose a best, and so need --platform");
    }
    for (const std::string& path : options.include_paths) {
        request.flags.push_back("-I" + path);
    }
    for (const std::string& definition : options.definitions) {
        request.flags.push_back("-D" + definition);
    }
    for (const std::string& pair : options.settings) {
        const std::size_t equals = pair.find('=');
        if (equals == std::string::npos || !is_identifier(pair.substr(0, equals))) {
            throw InputError(fmt::format(R"(--set: "{}" is not NAME=VALUE)", pair));
        }
        request.settings[pair.substr(0, equals)] = pair.substr(equals + 1);
    }
}

ExitCode run(TransformOptions& options, const std::stop_token& stop) {
    complete_request(options);
    if (!options.platform.empty()) {
        apply_best(options, stop);
    }
    for (const auto& [name, value] : options.request.settings) {
        options.request.flags.push_back("-D" + name + "=" + value);
    }
    const translator::Translation translation = run_translator(options.request);
    for (const std::string& path : translation.included) {
        keep_input(options, path, "a file that " + options.request.file + " includes");
    }
    std::ranges::for_each(translation.warnings, note);
    for (const auto& [name, rank] : translation.parameters) {
        note(fmt::format("the macro {} gives an order of {} dimensions, unchanged by default; "
                         "--platform or --set fixes it",
                         name, rank));
    }
    for (const auto& [name, values] : translation.choices) {
        note(fmt::format("the macro {} is {} by default; --platform or --set fixes it", name,
                         values.front()));
    }
    deliver(translation.text, options.output);
    return ExitCode::done;
}

} // namespace

Subcommand transform_command() {
    const auto o = std::make_shared<TransformOptions>();
    std::vector<Option> options = o->connection.after({
        {"FILE", "", "C or C++ with #pragma acc transform, collapse(auto) or tile(auto)",
         &o->request.file, true},
        {"OPTIONS", "", "After --: the compiler options that FILE is built with",
         &o->request.flags},
        {"-o,--output", "FILE", "Where to write it (default: standard output)", &o->output},
        {"-I", "FOLDER", "Where its headers are; repeatable", &o->include_paths},
        {"-D", "NAME=VALUE", "A macro that it is compiled with; repeatable", &o->definitions},
        {"--check-bounds", "", "Make the program trap on a subscript outside its section",
         &o->request.check_bounds},
        {"--set", "NAME=VALUE", "The order for an auto rule, such as layout_a=2341; repeatable",
         &o->settings},
        {"--platform", "P", "Use this platform's best for every auto rule", &o->platform},
        {"--kernel", "FOLDER", "The kernel that was tuned (default: the folder of FILE)",
         &o->selection.kernel},
        o->selection.problem_option(),
    });
    std::erase_if(options, [](const Option& option) { return option.name == "--json"; });
    return {Topic::kernels, "transform",
            "Change the layouts and loop nests of OpenACC or OpenMP code", std::move(options),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
