#include "agent/build/compiler.hpp"
#include "agent/command/command_output.hpp"
#include "agent/disk_room.hpp"
#include "agent/disturbance/gauges.hpp"
#include "agent/executors.hpp"
#include "agent/node.hpp"
#include "agent/occupancy.hpp"
#include "agent/platform/environment.hpp"
#include "agent/platform/software.hpp"
#include "agent/process_usage.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/kernel/placeholders.hpp"
#include "tuner/space.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune {
namespace {

namespace fs = std::filesystem;

/// For a program that failed. A full disk says nothing about the variant, and must not be stored.
void throw_if_disk_was_full(const Finished& finished) {
    for (const std::string& line : split(finished.output, '\n')) {
        if (tells_of_shortage(line)) {
            throw Error("the program cannot work on this node: " + trim(line));
        }
    }
}

class CommandExecutor : public Executor {
public:
    explicit CommandExecutor(const Assignment& job)
        : job_(job), kernel_(job.package.kernel), lines_(*kernel_.command),
          occupancy_(job.setup.lock_file, job.local), claim_(job.setup.cache),
          expected_(lines_.check.expected) {}

    [[nodiscard]] std::size_t batch_size() const override { return 2 * job_.local.cores.size(); }

    void compile(const std::vector<Settings>& batch) override {
        std::map<fs::path, const Settings*> missing;
        for (const Settings& settings : batch) {
            if (!builds_.contains(root_of(settings))) {
                missing.emplace(root_of(settings), &settings);
            }
        }
        if (missing.empty()) {
            return;
        }
        const std::vector<std::pair<fs::path, const Settings*>> order(missing.begin(),
                                                                      missing.end());
        std::vector<Measurement> results(order.size());
        occupancy_.hold_for_compiling(job_.stop);
        share_among(job_.local.cores, order.size(),
                    [&](std::size_t i) { results[i] = build(*order[i].second); });
        occupancy_.release();
        for (std::size_t i = 0; i < order.size(); ++i) {
            builds_[order[i].first] = results[i];
        }
    }

    Measurement verify(const Settings& settings) override {
        Measurement result = sample(settings, 1);
        result.samples_ns.clear();
        result.metrics.clear();
        return result;
    }

    /// Every run is checked.
    Measurement sample(const Settings& settings, int count) override {
        if (kernel_.answer == Answer::default_settings && expected_.empty()) {
            const Measurement usual = run(default_settings(kernel_, job_.problem));
            if (usual.status != Status::ok) {
                throw Error("no variant can be checked, because the default variant failed: " +
                            usual.message);
            }
        }
        Measurement all;
        for (int i = 0; i < count; ++i) {
            Measurement one = run(settings);
            if (one.status != Status::ok) {
                return one;
            }
            all.samples_ns.push_back(one.samples_ns.front());
            all.metrics.merge(one.metrics);
        }
        return all;
    }

    void rest() override { occupancy_.release(); }
    [[nodiscard]] Seconds waited() const override { return occupancy_.waited(); }
    [[nodiscard]] std::int64_t compiled() const override {
        return lines_.build.empty() ? 0 : std::ssize(builds_);
    }

    [[nodiscard]] RunContext context() const override {
        RunContext context = context_of(job_);
        context["timed_by"] = lines_.time ? "the program" : "the process's wall time";
        return context;
    }

    RunContext libraries_of(const std::vector<Settings>& variants) override {
        std::vector<std::string> programs;
        Command run_line;
        for (const Settings& settings : variants) {
            if (builds_.at(root_of(settings)).status == Status::ok) {
                run_line = command_for(lines_.run, settings);
                programs.push_back(run_line.arguments.front());
            }
        }
        return libraries_loaded_by(programs, run_line, claim_.cache(), job_.stop);
    }

private:
    [[nodiscard]] Settings values_of(const Settings& settings) const {
        Settings values = named_values(kernel_, job_.problem, settings);
        values.emplace("cxx", job_.local.host.path);
        values.emplace("flags", join(job_.local.host.flags, " "));
        values.emplace("cores", std::int64_t{std::ssize(job_.local.cores)});
        return values;
    }

    [[nodiscard]] CommandLine filled(const CommandLine& line, const Settings& settings) const {
        const Settings values = values_of(settings);
        CommandLine words;
        for (const std::string& word : line) {
            if (word == "{flags}" && !settings.contains("flags")) {
                std::ranges::copy(job_.local.host.flags, std::back_inserter(words));
            } else if (std::string text = fill_placeholders(word, values); !text.empty()) {
                words.push_back(std::move(text));
            }
        }
        return words;
    }

    /// Variants whose builds would be the same share a folder.
    [[nodiscard]] fs::path root_of(const Settings& settings) const {
        FieldHash hash;
        for (const CommandLine& line : lines_.build) {
            hash.add(join(filled(line, settings), "\n"));
            for (const auto& [name, value] : lines_.environment) {
                hash.add(fill_placeholders(value, values_of(settings)));
            }
        }
        return claim_.scratch() / hash.hex(16);
    }

    [[nodiscard]] Command command_for(const CommandLine& line, const Settings& settings) const {
        Command command = job_.local.command(filled(line, settings));
        command.folder = (root_of(settings) / job_.package.bundle.manifest).parent_path();
        command.environment["OMP_NUM_THREADS"] = std::to_string(job_.local.cores.size());
        for (const auto& [name, value] : lines_.environment) {
            command.environment[name] = fill_placeholders(value, values_of(settings));
        }
        const std::string program = command.arguments.empty() ? "" : command.arguments.front();
        const bool is_path = contains(program, '/');
        const auto found = find_program(is_path ? (command.folder / program).string() : program,
                                        command.environment);
        if (!found) {
            throw Error(fmt::format(R"(cannot find the program "{}" {})", program,
                                    is_path ? "among the kernel's files and what was built"
                                            : "on the PATH"));
        }
        command.arguments.front() = *found;
        return command;
    }

    [[nodiscard]] Measurement build(const Settings& settings) const {
        for (const auto& [path, content] : job_.package.bundle.files) {
            // Files travel without their modes.
            const bool is_program = content.starts_with("#!") || content.starts_with("\177ELF");
            write_file(root_of(settings) / path, content, Durability::cached,
                       is_program ? 0755 : 0644);
        }
        for (const CommandLine& line : lines_.build) {
            const Finished finished = run_despite_kills(
                command_for(line, settings), Seconds(kernel_.compile_timeout_s), job_.stop);
            if (!finished.succeeded()) {
                return build_failure(finished, kernel_.compile_timeout_s);
            }
        }
        return {};
    }

    void check(const Settings& settings, const std::string& output) {
        const std::vector<double> numbers = checked_numbers(lines_.check, output);
        // The default variant runs first, unless the manifest has the numbers.
        expected_ = expected_.empty() ? numbers : expected_;
        compare_numbers(lines_.check, numbers, expected_);
        if (!lines_.check.command.empty()) {
            const Finished finished = run_despite_kills(command_for(lines_.check.command, settings),
                                                        Seconds(10 * kernel_.timeout_s), job_.stop);
            if (!finished.succeeded()) {
                throw_if_disk_was_full(finished);
                throw WrongOutput(fmt::format("the check {}\n{}",
                                              finished.exit ? finished.exit->text() : "did not end",
                                              last_words(finished.output)));
            }
        }
    }

    Measurement run(const Settings& settings) {
        compile({settings});
        if (const Measurement& built = builds_.at(root_of(settings)); built.status != Status::ok) {
            return built;
        }
        Command command = command_for(lines_.run, settings);
        command.arguments = job_.local.launched(command.arguments).arguments;
        occupancy_.hold_everything(job_.stop);
        const std::vector<int>& cores = job_.local.cores;
        const Seconds busy_before = core_times(cores).busy;
        const Finished finished = run_despite_kills(command, Seconds(kernel_.timeout_s), job_.stop);
        Metrics metrics;
        // What a launcher starts may be no child of ours, and would pass for another's work.
        if (job_.local.launcher.empty() && !job_.local.is_discrete() &&
            was_crowded(finished, core_times(cores).busy - busy_before, cores.size())) {
            metrics[crowded_metric] = 1;
        }
        if (!finished.exit) {
            return call_timeout(Seconds(kernel_.timeout_s));
        }
        if (!finished.succeeded()) {
            throw_if_disk_was_full(finished);
            return {.status = Status::crash,
                    .message = trim(finished.exit->text() + "\n" + last_words(finished.output))};
        }
        try {
            check(settings, finished.output);
            return {.samples_ns = {lines_.time ? stated_time_ns(*lines_.time, work_of(settings),
                                                                finished.output)
                                               : finished.took.count() * 1e9},
                    .metrics = metrics};
        } catch (const WrongOutput& wrong) {
            throw_if_disk_was_full(finished);
            return {.status = Status::wrong_result, .message = trim(wrong.what())};
        }
    }

    [[nodiscard]] double work_of(const Settings& settings) const {
        const auto& work = lines_.time->work;
        return work ? work->real(scope_values(kernel_, job_.problem, settings)) : 1;
    }

    Assignment job_;
    const Kernel& kernel_;
    const CommandLines& lines_;
    Occupancy occupancy_;
    CacheClaim claim_;
    std::map<fs::path, Measurement> builds_;
    std::vector<double> expected_;
};

} // namespace

std::unique_ptr<Executor> make_command_executor(const Assignment& assignment) {
    return std::make_unique<CommandExecutor>(assignment);
}

} // namespace crosstune
