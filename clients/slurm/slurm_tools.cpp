#include "clients/slurm/slurm_tools.hpp"

#include "system/errors.hpp"
#include "system/processes/environment.hpp"
#include "system/processes/process.hpp"
#include "system/text.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace crosstune::slurm {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// Slurm's tools themselves try for a while to reach a controller that is away.
constexpr Seconds tool_limit{180};

/// Without the variables that would hide jobs from us, or change what sbatch does with one.
Environment tool_environment() {
    Environment environment = own_environment();
    std::erase_if(environment, [](const auto& entry) {
        const std::string& name = entry.first;
        return name.starts_with("SQUEUE_") || name.starts_with("SCANCEL_") ||
               name == "SBATCH_WAIT" || name == "SBATCH_ARRAY_INX";
    });
    return environment;
}

std::string run_tool(const std::string& tool, const Words& arguments, const std::stop_token& stop,
                     const fs::path& folder = {}) {
    Command command{.folder = folder, .environment = tool_environment()};
    const auto program = find_program(tool, command.environment);
    if (!program) {
        throw Unavailable(tool + " is not on the PATH");
    }
    command.arguments = {fs::absolute(*program)};
    std::ranges::copy(arguments, std::back_inserter(command.arguments));
    const Finished finished = run_command(command, tool_limit, stop);
    if (!finished.exit) {
        throw Unavailable(fmt::format("{} did not answer within {} s", tool, tool_limit.count()));
    }
    if (!finished.succeeded()) {
        const std::string words = last_words(finished.output);
        throw Unavailable(words.empty() ? tool + " " + finished.exit->text() : words);
    }
    return finished.output;
}

/// Of two options with one name the later counts, so the user's outrank the first few.
Words options_for(const NodeRequest& request) {
    Words options{"--nodes=1", "--no-requeue", "--signal=B:USR1@30"};
    std::ranges::copy(request.sbatch_options, std::back_inserter(options));
    // If the user's last option lacks its value it takes this one, which can be spared.
    options.emplace_back("--open-mode=append");
    return options;
}

} // namespace

bool SlurmJob::has_ended() const {
    constexpr std::array final_states{"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE",
                                      "FAILED",    "OUT_OF_MEMORY", "NODE_FAIL", "PREEMPTED",
                                      "REVOKED",   "TIMEOUT"};
    return contains(final_states, state);
}

std::string SlurmJob::text() const {
    return fmt::format("job {} {}{}{}", id, state, node.empty() ? "" : " on " + node,
                       reason.empty() ? "" : " (" + reason + ")");
}

void check_request(const NodeRequest& request, const std::stop_token& stop) {
    Words arguments = options_for(request);
    arguments.insert(arguments.end(), {"--test-only", "--wrap=true"});
    try {
        run_tool("sbatch", arguments, stop);
    } catch (const Unavailable& error) {
        throw InputError(fmt::format(R"(--slurm "{}": {})", request.text, error.what()));
    }
}

std::int64_t submit_job(const NodeRequest& request, const std::string& name, const fs::path& script,
                        const std::stop_token& stop) {
    Words arguments = options_for(request);
    // In this option, % starts a pattern.
    const std::string log = join(split(fs::path(script).replace_extension().string(), '%'), "%%");
    arguments.insert(arguments.end(),
                     {"--parsable", "--job-name=" + name, "--output=" + log + "-%j.log",
                      "--error=" + log + "-%j.log", script.string()});
    const std::string output = run_tool("sbatch", arguments, stop, script.parent_path());
    // Sites have sbatch print advice of their own around it.
    for (const std::string& line : split(output, '\n')) {
        if (const auto id = parse_integer(line.substr(0, line.find(';')))) {
            return *id;
        }
    }
    throw Unavailable("sbatch gave no job number: " + last_words(output));
}

fs::path log_of(const fs::path& script, std::int64_t job) {
    return fmt::format("{}-{}.log", fs::path(script).replace_extension().string(), job);
}

std::vector<SlurmJob> list_jobs(const Words& names, const std::stop_token& stop) {
    const Words arguments{"--noheader",
                          "--all",
                          "--states=all",
                          fmt::format("--user={}", ::getuid()),
                          "--name=" + join(names, ","),
                          "--format=%A|%j|%T|%N|%r"};
    std::vector<SlurmJob> jobs;
    for (const std::string& line : split(run_tool("squeue", arguments, stop), '\n')) {
        const Words fields = split(line, '|');
        if (const auto id = fields.size() >= 5 ? parse_integer(fields[0]) : std::nullopt) {
            jobs.push_back(
                {*id, fields[1], fields[2], fields[4] == "None" ? "" : fields[4], fields[3]});
        }
    }
    std::ranges::sort(jobs, {}, &SlurmJob::id);
    return jobs;
}

std::size_t cancel_jobs(const Words& names, const std::stop_token& stop) {
    std::size_t left = 0;
    Words arguments{"--quiet"};
    for (const SlurmJob& job : list_jobs(names, stop)) {
        left += job.has_ended() ? 0 : 1;
        if (!job.has_ended() && job.state != "COMPLETING") {
            arguments.push_back(std::to_string(job.id));
        }
    }
    if (arguments.size() > 1) {
        run_tool("scancel", arguments, stop);
    }
    return left;
}

} // namespace crosstune::slurm
