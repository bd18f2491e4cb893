// Running this program in the background, so that it outlasts a log-out.
#pragma once

#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

namespace crosstune::slurm {

/// This program's file, by a path that holds on other machines and after this process has gone.
std::filesystem::path own_program_file();

/// Starts this program in a session of its own, with no terminal and no token in its environment,
/// and leaves it running once it `is_ready`. Its output is added to `log`.
/// Throws Error with the end of that output if it exits first, and Interrupted.
void start_detached(std::vector<std::string> arguments, const std::filesystem::path& log,
                    const std::function<bool()>& is_ready, const std::stop_token& stop);

/// Returns when the condition holds. Throws Interrupted.
void wait_until(const std::function<bool()>& condition, const std::stop_token& stop);

} // namespace crosstune::slurm
