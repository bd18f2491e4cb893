#include "agent/build/compiler.hpp"
#include "agent/build/disk_room.hpp"
#include "agent/jobs/command/build_folder.hpp"
#include "agent/jobs/command/command_build.hpp"
#include "agent/jobs/command/command_output.hpp"
#include "agent/jobs/command/named_outputs.hpp"
#include "agent/jobs/executors/executors.hpp"
#include "agent/monitor/gauges.hpp"
#include "agent/platform/locks/platform_locks.hpp"
#include "agent/platform/node/node.hpp"
#include "agent/platform/software.hpp"
#include "agent/worker/worker.hpp"
#include "system/processes/process_usage.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/space/space.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::jobs {
namespace {

namespace fs = std::filesystem;

/// For a program that failed. A full disk says nothing about the variant, and must not be stored.
void throw_if_node_failed(const Finished& finished) {
    for (const std::string& line : split(finished.output, '\n')) {
        if (build::tells_of_node_fault(line)) {
            throw Error("the program cannot work on this node: " + trim(line));
        }
    }
}

class CommandExecutor : public Executor {
public:
    explicit CommandExecutor(const Assignment& job)
        : job_(job), kernel_(job.package.kernel), lines_(*kernel_.command),
          locks_(job.setup.lock_file, job.local), claim_(job.setup.cache),
          node_files_(job.local.host, claim_.cache()),
          variants_(job_, node_files_, claim_.scratch()), expected_(lines_.check.expected) {}

    [[nodiscard]] std::size_t batch_size() const override { return 2 * job_.local.cores.size(); }

    void compile(const std::vector<Settings>& batch) override {
        std::map<fs::path, const Settings*> missing;
        for (const Settings& settings : batch) {
            if (!builds_.contains(variants_.root_of(settings))) {
                missing.emplace(variants_.root_of(settings), &settings);
            }
        }
        if (missing.empty()) {
            return;
        }
        const std::vector<std::pair<fs::path, const Settings*>> order(missing.begin(),
                                                                      missing.end());
        std::vector<Build> results(order.size());
        locks_.hold_for_compiling(job_.stop);
        share_among(job_.local.cores, order.size(),
                    [&](std::size_t i) { results[i] = build(*order[i].second); });
        locks_.release();
        for (std::size_t i = 0; i < order.size(); ++i) {
            builds_[order[i].first] = std::move(results[i]);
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
            const Measurement usual = run(space::default_settings(kernel_, job_.problem));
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

    std::optional<statistics::Difference> compare(const Settings& settings) override {
        const bool is_wrong = sample(settings, 1).status == Status::wrong_result;
        return is_wrong ? difference_of(lines_.check, numbers_, expected_) : std::nullopt;
    }

    RunContext node_files() override {
        if (!of_default_) {
            // Only a run tells the files that it writes from those that it reads.
            const Settings usual = space::default_settings(kernel_, job_.problem);
            compile({usual});
            if (!has_run_default_ && !named_by(usual).empty()) {
                run(usual);
            }
            of_default_ = builds_.at(variants_.root_of(usual)).node_files;
            of_default_->merge(node_files_.note(inputs_of(usual)));
        }
        return node_files_.context(*of_default_);
    }

    void rest() override { locks_.release(); }
    [[nodiscard]] Seconds waited() const override { return locks_.waited(); }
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
            if (builds_.at(variants_.root_of(settings)).result.status == Status::ok) {
                run_line = variants_.command_for(lines_.run, settings);
                programs.push_back(run_line.arguments.front());
            }
        }
        return platform::libraries_loaded_by(programs, run_line, claim_.cache(), job_.stop);
    }

private:
    struct Build {
        Measurement result;
        platform::Paths node_files;
        std::optional<BuildFolder> folder;
    };

    [[nodiscard]] platform::Paths named_by(const Settings& settings) const {
        platform::Paths named = variants_.named_in(lines_.run, settings);
        named.merge(variants_.named_in(lines_.check.command, settings));
        std::erase_if(named,
                      [this](const std::string& path) { return node_files_.is_installed(path); });
        return named;
    }

    [[nodiscard]] platform::Paths inputs_of(const Settings& settings) const {
        platform::Paths named = named_by(settings);
        std::erase_if(named, [this](const std::string& path) { return outputs_.is_written(path); });
        return named;
    }

    [[nodiscard]] Build build(const Settings& settings) {
        const CommandBuild built = build_variant(job_, variants_, settings);
        return {built.result, node_files_.note(node_files_.outside_own(built.read, "/")),
                BuildFolder(variants_.root_of(settings), rewritten_)};
    }

    /// With its folder as the build left it.
    const Build& fresh_build(const Settings& settings) {
        compile({settings});
        if (!builds_.at(variants_.root_of(settings)).folder->restore(rewritten_)) {
            builds_.erase(variants_.root_of(settings));
            compile({settings});
        }
        return builds_.at(variants_.root_of(settings));
    }

    /// Those that the check names, as it finds them.
    [[nodiscard]] platform::Paths checked_files(const Settings& settings,
                                                const fs::path& folder) const {
        platform::Paths files = variants_.named_in(lines_.check.command, settings);
        for (const std::string& word : variants_.filled(lines_.check.command, settings)) {
            files.insert(folder / word);
        }
        return files;
    }

    void check(const Settings& settings, const std::string& output) {
        const std::vector<double>& numbers = numbers_ = checked_numbers(lines_.check, output);
        // The default variant runs first, unless the manifest has the numbers.
        expected_ = expected_.empty() ? numbers : expected_;
        compare_numbers(lines_.check, numbers, expected_);
        if (!lines_.check.command.empty()) {
            const Finished finished =
                run_despite_kills(variants_.command_for(lines_.check.command, settings),
                                  Seconds(10 * kernel_.timeout_s), job_.stop);
            if (!finished.succeeded()) {
                throw_if_node_failed(finished);
                throw WrongOutput(fmt::format("the check {}\n{}",
                                              finished.exit ? finished.exit->text() : "did not end",
                                              last_words(finished.output)));
            }
        }
    }

    Measurement run(const Settings& settings) {
        numbers_.clear();
        if (const Measurement& built = fresh_build(settings).result; built.status != Status::ok) {
            return built;
        }
        Command command = variants_.command_for(lines_.run, settings);
        command.arguments = job_.local.launched(command.arguments).arguments;
        locks_.hold_everything(job_.stop);
        const std::vector<int>& cores = job_.local.cores;
        const platform::Paths checked = checked_files(settings, command.folder);
        platform::Paths watched = named_by(settings);
        watched.insert(checked.begin(), checked.end());
        outputs_.watch(watched);
        const Seconds busy_before = core_times(cores).busy;
        const Finished finished = run_despite_kills(command, Seconds(kernel_.timeout_s), job_.stop);
        Metrics metrics;
        // What a launcher starts may be no child of ours, and would pass for another's work.
        if (job_.local.launcher.empty() && !job_.local.is_discrete() &&
            monitor::was_crowded(finished, core_times(cores).busy - busy_before, cores.size())) {
            metrics[monitor::crowded_metric] = 1;
        }
        watched.merge(named_by(settings));
        const platform::Paths left = outputs_.note_writes(watched);
        has_run_default_ =
            has_run_default_ || settings == space::default_settings(kernel_, job_.problem);
        if (!finished.exit) {
            return worker::call_timeout(Seconds(kernel_.timeout_s));
        }
        if (!finished.succeeded()) {
            throw_if_node_failed(finished);
            return {.status = Status::crash,
                    .message = trim(finished.exit->text() + "\n" + last_words(finished.output))};
        }
        try {
            for (const std::string& file : left) {
                if (checked.contains(file)) {
                    throw WrongOutput(fmt::format("it did not write {}, which the check reads",
                                                  fs::path(file).filename().string()));
                }
            }
            check(settings, finished.output);
            return {.samples_ns = {lines_.time ? stated_time_ns(*lines_.time, work_of(settings),
                                                                finished.output)
                                               : finished.took.count() * 1e9},
                    .metrics = metrics};
        } catch (const WrongOutput& wrong) {
            throw_if_node_failed(finished);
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
    platform::PlatformLocks locks_;
    build::CacheClaim claim_;
    platform::NodeFiles node_files_;
    VariantLines variants_;
    std::optional<platform::Paths> of_default_;
    bool has_run_default_ = false;
    std::map<fs::path, Build> builds_;
    /// Files of a build that runs change.
    std::set<fs::path> rewritten_;
    NamedOutputs outputs_;
    std::vector<double> expected_;
    /// Of the latest run.
    std::vector<double> numbers_;
};

} // namespace

std::unique_ptr<Executor> make_command_executor(const Assignment& assignment) {
    return std::make_unique<CommandExecutor>(assignment);
}

} // namespace crosstune::jobs
