#include "clients/cli/options/command.hpp"
#include "clients/slurm/supervisor.hpp"
#include "system/errors.hpp"

#include <spdlog/spdlog.h>

namespace crosstune::cli {
namespace {

ExitCode run(const std::string& folder, const std::stop_token& stop) {
    if (!std::filesystem::is_directory(folder)) {
        throw InputError(folder + ": no such folder");
    }
    spdlog::set_level(spdlog::level::info);
    slurm::supervise(slurm::RunFolder(folder), stop);
    return ExitCode::done;
}

} // namespace

Subcommand supervise_command() {
    const auto folder = std::make_shared<std::string>();
    return {Topic::service,
            "supervise",
            "Keep a Slurm sweep's agents submitted; `sweep --slurm` starts this itself",
            {{"FOLDER", "", "The sweep's folder", folder.get(), true}},
            [folder](const std::stop_token& stop) { return run(*folder, stop); }};
}

} // namespace crosstune::cli
