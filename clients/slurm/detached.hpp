// Running programs in the background, so that they outlast this command and a log-out.
#pragma once

#include "system/file.hpp"

#include <sys/types.h>

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace crosstune::slurm {

/// Starts a program in a session of its own, with no open file of this process's but `output`.
/// If that fails it returns nothing, and sets errno.
std::optional<pid_t> spawn_detached(const std::string& program, std::vector<std::string> arguments,
                                    char* const* environment, const Descriptor& output);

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
