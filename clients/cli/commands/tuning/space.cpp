#include "tuner/space/space.hpp"
#include "clients/cli/options/command.hpp"
#include "clients/cli/output/document.hpp"
#include "system/file.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/manifest/manifest.hpp"
#include "tuner/manifest/space_size.hpp"
#include "tuner/package/package.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace crosstune::cli {
namespace {

struct SpaceCommandOptions {
    std::string file;
    std::string problem;
    std::string backend = "openmp";
    bool json = false;
};

Kernel read_kernel(const std::string& argument) {
    std::filesystem::path file = argument;
    if (std::filesystem::is_directory(file)) {
        file /= "kernel.json";
    }
    if (!std::filesystem::exists(file)) {
        if (auto package = package::suite_package(argument)) {
            return std::move(package->kernel);
        }
        throw InputError(file.string() + ": no such file, and no kernel of the suite");
    }
    std::vector<std::string> warnings;
    Kernel kernel = manifest::parse_space(read_file(file, manifest::max_manifest_bytes),
                                          file.string(), warnings);
    std::ranges::for_each(warnings, note);
    return kernel;
}

std::string count_text(manifest::PointCount count) {
    if (std::isinf(count.points)) {
        return "more than 1e+308";
    }
    if (!count.exact) {
        return count.points == 0 ? "an unknown number" : fmt::format("about {:.2g}", count.points);
    }
    std::string digits = fmt::format("{:.0f}", count.points);
    for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) {
        digits.insert(at, ",");
    }
    return digits;
}

void print_space_size(const Kernel& kernel, const manifest::SpaceSize& size) {
    print(fmt::format("{} of {} combinations of {} are valid", count_text(size.valid),
                      count_text(size.cartesian), counted(kernel.parameters.size(), "parameter")));
    std::vector<TableRow> rows{{"constraint", "removes", "share", "leaves"}};
    for (std::size_t i = 0; i < size.left.size(); ++i) {
        const manifest::PointCount removed = size.removed(i);
        const double before = removed.points + size.left[i].points;
        rows.push_back({kernel.constraints[i].text(), count_text(removed),
                        before > 0 ? fmt::format("{:.1f}%", 100 * removed.points / before) : "",
                        count_text(size.left[i])});
    }
    print_further_table(rows);
}

ExitCode run(const SpaceCommandOptions& options) {
    const Kernel anywhere = read_kernel(options.file);
    const Kernel& kernel = kernel_on(anywhere, parse_enum<Backend>(options.backend));
    const Problem problem = complete_problem(kernel, parse_problem(options.problem));
    const manifest::SpaceSize size = manifest::count_space(kernel, problem);
    if (options.json) {
        print(manifest::space_size_json(kernel, size));
    } else {
        print_space_size(kernel, size);
    }
    if (size.valid.points == 0 && size.valid.exact) {
        note(space::why_empty(kernel, problem, kernel.parameters));
        return ExitCode::failed;
    }
    return ExitCode::done;
}

} // namespace

Subcommand space_command() {
    const auto o = std::make_shared<SpaceCommandOptions>();
    return {Topic::kernels,
            "space",
            "Count a kernel's settings, and what each constraint removes",
            {
                {"FILE", "", "A kernel.json, its folder, a T1 file, or a name from the suite",
                 &o->file, true},
                {"--problem", "n=1,m=2", "Sizes in place of the kernel's own", &o->problem},
                {"--backend", "B", "For a kernel whose space depends on it (default: openmp)",
                 &o->backend},
                {"--json", "", "Print JSON", &o->json},
            },
            [o](const std::stop_token&) { return run(*o); }};
}

} // namespace crosstune::cli
