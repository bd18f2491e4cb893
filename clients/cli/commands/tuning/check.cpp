#include "agent/jobs/check.hpp"
#include "clients/cli/options/kernel_argument.hpp"
#include "clients/cli/options/node_options.hpp"
#include "clients/cli/output/document.hpp"
#include "schema/json/wire.hpp"
#include "tuner/kernel/backends.hpp"
#include "tuner/kernel/instance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace crosstune::cli {
namespace {

struct CheckOptions {
    std::string kernel;
    std::string problem;
    std::vector<std::string> architectures;
    std::string answer;
    std::string platform;
    std::int64_t variants = 8;
    std::int64_t seed = 1;
    bool json = false;
    NodeOptions node;
};

void print_platform(const jobs::CheckedPlatform& checked) {
    std::set<std::string> resources;
    for (const jobs::CheckedVariant& variant : checked.variants) {
        std::ranges::copy(keys_of(variant.resources), std::inserter(resources, resources.end()));
    }
    std::vector<TableRow> rows{{"status"}};
    rows.back().insert(rows.back().end(), resources.begin(), resources.end());
    rows.back().emplace_back("settings on " + checked.platform +
                             (checked.built_by ? ", by " + *checked.built_by : ""));
    for (const jobs::CheckedVariant& variant : checked.variants) {
        TableRow& row = rows.emplace_back(TableRow{to_text(variant.status)});
        for (const std::string& name : resources) {
            const auto figure = variant.resources.find(name);
            row.emplace_back(
                figure == variant.resources.end() ? "" : fmt::format("{:.0f}", figure->second));
        }
        row.emplace_back(to_text(variant.settings));
    }
    print(table_document(rows));
    std::set<std::string> shown;
    for (const jobs::CheckedVariant& variant : checked.variants) {
        if (variant.status != Status::ok && shown.insert(variant.message).second) {
            print(fmt::format("\n{}:\n{}", to_text(variant.settings), variant.message));
        }
    }
}

/// A variant that is only too large for the device is no fault of the source.
bool passes(const jobs::CheckedPlatform& checked) {
    const auto count = [&](Status status) {
        return std::ranges::count(checked.variants, status, &jobs::CheckedVariant::status);
    };
    return count(Status::ok) > 0 &&
           count(Status::ok) + count(Status::unsupported) == std::ssize(checked.variants);
}

/// The one that is named, or else all of this node's that suit the kernel.
std::vector<platform::LocalPlatform> platforms_here(const Kernel& kernel,
                                                    const CheckOptions& options) {
    std::vector<platform::LocalPlatform> locals = options.node.platforms();
    std::vector<Platform> all;
    std::ranges::transform(locals, std::back_inserter(all), &platform::LocalPlatform::platform);
    if (!options.platform.empty()) {
        const Platform& chosen = choose_platform(options.platform, all);
        if (const auto obstacle = obstacle_on(kernel, chosen)) {
            throw InputError(fmt::format("--platform {}: {}", options.platform, *obstacle));
        }
        return {locals[&chosen - all.data()]};
    }
    std::erase_if(locals, [&](const auto& local) { return !is_meant_for(kernel, local.platform); });
    if (locals.empty()) {
        throw Error(fmt::format("no platform of this node can run {}; see `crosstune doctor`",
                                kernel.name));
    }
    return locals;
}

void save_answer(const package::Package& whole, const Problem& problem, const CheckOptions& options,
                 const std::stop_token& stop) {
    const platform::LocalPlatform local = platforms_here(whole.kernel, options).front();
    const package::Package package = package::package_on(whole, local.platform.backend);
    if (!computes_answer(package.kernel)) {
        throw InputError("--answer: the kernel has verify.expected, and so computes no answer");
    }
    const jobs::HostSetup setup = options.node.host_setup();
    check_memory(package.kernel, problem, local.platform.memory_bytes, setup.node);
    jobs::write_answer({package, problem, local, setup, stop},
                       std::filesystem::absolute(options.answer));
    print(fmt::format("wrote the outputs on {} to {}", local.platform.name, options.answer));
}

ExitCode run(const CheckOptions& options, const std::stop_token& stop) {
    if (options.variants < 1) {
        throw InputError("--variants: must be at least 1");
    }
    if (!options.architectures.empty() && !(options.answer + options.platform).empty()) {
        throw InputError("--arch needs no device, so it takes no --answer or --platform");
    }
    if (options.json && !options.answer.empty()) {
        throw InputError("--answer writes files, so it takes no --json");
    }
    const package::Package whole = local_or_suite_package(options.kernel);
    if (traits_of(whole.kernel.language).entry == EntryKind::none) {
        throw InputError("a command is built only as it runs; try `crosstune sweep --budget 1`");
    }
    const Problem problem = complete_problem(whole.kernel, parse_problem(options.problem));
    std::ranges::for_each(package::check_problem(whole, problem), note);
    if (!options.answer.empty()) {
        save_answer(whole, problem, options, stop);
        return ExitCode::done;
    }
    if (is_python(whole.kernel)) {
        throw InputError(
            "Python code is compiled only as it runs; try `crosstune sweep --budget 1`");
    }
    const jobs::HostSetup setup = options.node.host_setup();
    jobs::CheckReport report{whole.kernel.name};
    for (const platform::LocalPlatform& local :
         options.platform.empty() ? options.node.targets_for(whole.kernel, options.architectures)
                                  : platforms_here(whole.kernel, options)) {
        const package::Package package = package::package_on(whole, local.platform.backend);
        report.platforms.push_back(jobs::check_variants({package, problem, local, setup, stop},
                                                        options.variants, options.seed));
        if (!options.json) {
            if (report.platforms.size() > 1) {
                print();
            }
            print_platform(report.platforms.back());
        }
    }
    if (options.json) {
        print(encode(report, 2));
    }
    return std::ranges::all_of(report.platforms, passes) ? ExitCode::done : ExitCode::failed;
}

} // namespace

Subcommand check_command() {
    const auto o = std::make_shared<CheckOptions>();
    return {Topic::kernels,
            "check",
            "Compile a sample of a kernel's variants, with no device, and show what they need",
            {{"KERNEL", "", "A folder, a kernel.json or T1 file, or a name from the suite",
              &o->kernel, true},
             {"--arch", "A", "Such as sm_90 or gfx90a; repeatable (default: this node's platforms)",
              &o->architectures},
             {"--platform", "P", "Only this one of the node's platforms", &o->platform},
             {"--answer", "DIR",
              "Instead run the reference, or else the default, and write each output as NAME.bin",
              &o->answer},
             {"--problem", "n=1,m=2", "Sizes in place of the kernel's own", &o->problem},
             {"--variants", "N", "How many to compile (default: 8)", &o->variants},
             {"--seed", "N", "For the sample (default: 1)", &o->seed},
             {"--json", "", "Print the result as JSON", &o->json},
             o->node.config_option(),
             o->node.state_option()},
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
