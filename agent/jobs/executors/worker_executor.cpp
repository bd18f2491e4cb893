#include "agent/backends/python/interpreter.hpp"
#include "agent/backends/runtime.hpp"
#include "agent/build/disk_room.hpp"
#include "agent/jobs/executors/compile_queue.hpp"
#include "agent/jobs/verification.hpp"
#include "agent/platform/software.hpp"
#include "agent/worker/answers/tolerances.hpp"
#include "agent/worker/worker.hpp"
#include "system/hash.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/kernel/placeholders.hpp"
#include "tuner/kernel/python/python_files.hpp"
#include "tuner/space/space.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>

namespace crosstune::jobs {
namespace {

/// Loaded libraries are never unloaded, so a worker is replaced after this many.
constexpr std::size_t libraries_per_worker = 512;
constexpr double most_workers = 10;
/// A fault that another variant has left in a worker shows in every call.
constexpr int repeats_in_used_worker = 3;

bool asks_for_fast_math(const std::vector<std::string>& flags) {
    return contains(flags, "-Ofast") || contains(flags, "-ffast-math");
}

class WorkerExecutor : public Executor {
public:
    explicit WorkerExecutor(const Assignment& job)
        : job_(job), kernel_(job.package.kernel), local_(job.local),
          default_(space::default_settings(kernel_, job.problem)),
          locks_(job.setup.lock_file, local_), workspace_(job.package, job.setup.cache),
          queue_(job, workspace_),
          python_(has_python_code(kernel_)
                      ? backends::python_environment(local_, is_python(kernel_), job.stop)
                      : Environment{}) {}

    void write_answer(const std::filesystem::path& folder) {
        compile({default_});
        prepared_worker(default_, folder);
    }

    [[nodiscard]] std::size_t batch_size() const override { return 6 * local_.cores.size(); }

    void compile(const std::vector<Settings>& batch) override {
        std::vector<backends::Recipe> recipes;
        if (workers_.empty()) {
            for (const auto& recipe : {backends::runtime_of(local_.platform.backend).tools(),
                                       languages::support_recipe(variant(default_)),
                                       languages::device_reference(variant(default_))}) {
                if (recipe) {
                    recipes.push_back(*recipe);
                }
            }
        }
        for (const Settings& settings : batch) {
            if (const auto& recipe = noted(settings).recipe) {
                recipes.push_back(*recipe);
            }
        }
        if (std::ranges::all_of(recipes, [&](const backends::Recipe& one) {
                return queue_.builder().is_done(one);
            })) {
            return;
        }
        rest();
        queue_.start(std::move(recipes));
        if (!local_.times_itself() || queue_.builder().takes_device()) {
            queue_.wait_for_all();
        }
    }

    Measurement verify(const Settings& settings) override {
        return run({.task = backends::Task::verify, .settings = settings});
    }
    Measurement sample(const Settings& settings, int count) override {
        Measurement result = run({.task = backends::Task::sample,
                                  .settings = settings,
                                  .device_is_warm = Clock::now() < warm_until_,
                                  .count = count});
        warm_until_ = Clock::now() + std::chrono::milliseconds(500);
        return result;
    }
    Measurement repeat(const Settings& settings, int calls) override {
        return run({.task = backends::Task::repeat, .settings = settings, .count = calls});
    }
    Measurement profile(const Settings& settings,
                        const std::vector<std::string>& metrics) override {
        return run({.task = backends::Task::profile, .settings = settings, .metrics = metrics});
    }

    std::optional<statistics::Difference> compare(const Settings& settings) override {
        const bool ran =
            run({.task = backends::Task::compare, .settings = settings}).status == Status::ok;
        return ran ? workers_.front().worker->reply().difference : std::nullopt;
    }

    void restart() override {
        for (const Prepared& one : workers_) {
            one.worker->retire();
        }
    }

    RunContext node_files() override {
        if (!of_default_) {
            compile({default_});
            of_default_ = compiled_variant(default_).built.node_files;
            for (const auto& recipe : {languages::support_recipe(variant(default_)),
                                       languages::device_reference(variant(default_))}) {
                of_default_->merge(recipe ? built(*recipe).node_files : platform::Paths{});
            }
        }
        RunContext context = queue_.builder().node_files().context(*of_default_);
        if (std::string compiler = queue_.builder().device_compiler(); !compiler.empty()) {
            context["built_by"] = std::move(compiler);
        }
        return context;
    }

    [[nodiscard]] std::vector<std::string> warnings() const override {
        return {warnings_.begin(), warnings_.end()};
    }

    void rest() override {
        if (!workers_.empty()) {
            set_aside(*workers_.front().worker);
        }
        locks_.release();
    }

    [[nodiscard]] Seconds waited() const override { return locks_.waited() + queue_.waited(); }
    [[nodiscard]] std::int64_t compiled() const override { return queue_.builder().compiled(); }

    [[nodiscard]] RunContext context() const override {
        RunContext context = context_of(job_);
        context["libraries"] = join(kernel_.libraries, " ");
        context["cache"] = to_text(kernel_.cache);
        context.merge(backends::runtime_of(local_.platform.backend).worker_environment(local_));
        if (!python_.empty()) {
            context["python"] = python_.at(backends::python_version_variable);
        }
        return context;
    }

    RunContext libraries_of(const std::vector<Settings>& variants) override {
        std::vector<std::string> files;
        for (const Settings& settings : variants) {
            if (const auto& file = compiled_variant(settings).built.file;
                file.extension() == ".so") {
                files.push_back(file);
            }
        }
        return platform::libraries_loaded_by(files, local_.command({}), workspace_.claim().cache(),
                                             job_.stop);
    }

private:
    /// The shapes of the inputs and outputs. A worker holds the data for one such set.
    using Shapes = std::vector<Shape>;
    struct Prepared {
        Shapes shapes;
        std::optional<Settings> owner;
        std::unique_ptr<worker::Worker> worker;
    };
    struct Compiled {
        /// Held only until it is built. A variant that is refused never has one.
        std::optional<backends::Recipe> recipe;
        build::Built built;
        Shapes shapes;
        bool flushes_denormals = false;
    };

    [[nodiscard]] languages::Variant variant(const Settings& settings) const {
        return {job_.package, local_.platform.backend, job_.problem, settings};
    }

    [[nodiscard]] Shapes shapes_of(const Settings& settings) const {
        const Instance instance = instantiate(kernel_, job_.problem, settings);
        Shapes shapes;
        for (std::size_t i = 0; i < instance.arguments.size(); ++i) {
            if (kernel_.arguments[i].role != Role::scratch) {
                shapes.push_back(instance.arguments[i].shape);
            }
        }
        return shapes;
    }

    build::Built built(const backends::Recipe& recipe) {
        if (auto found = queue_.builder().find(recipe)) {
            return *found;
        }
        rest();
        return queue_.wait_for(recipe);
    }

    Compiled& noted(const Settings& settings) {
        if (!variants_.contains(settings)) {
            const auto refusal = refusal_of(kernel_, job_.problem, local_, settings);
            Compiled& compiled = variants_[settings];
            if (refusal) {
                compiled.built.result = *refusal;
            } else if (is_python(kernel_)) {
                // Nothing is built. The name only tells a worker's variants apart.
                compiled.built.file = FieldHash().add(to_text(settings)).hex(32);
                compiled.shapes = shapes_of(settings);
            } else {
                compiled.recipe = languages::variant_recipe(variant(settings));
            }
        }
        return variants_[settings];
    }

    const Compiled& compiled_variant(const Settings& settings) {
        Compiled& compiled = noted(settings);
        if (compiled.recipe) {
            compiled = {std::nullopt, built(*compiled.recipe), shapes_of(settings),
                        flushes_denormals(settings)};
        }
        return compiled;
    }

    /// Empty if there is no recipe.
    std::string needed_file(const std::optional<backends::Recipe>& recipe, const char* what) {
        const build::Built file = recipe ? built(*recipe) : build::Built{};
        if (file.result.status != Status::ok) {
            throw Error(fmt::format("{} does not compile: {}", what, file.result.message));
        }
        return file.file;
    }

    /// The reference shares its source with the variants, so it needs settings that compile.
    Settings reference_settings(const Settings& compiling) {
        for (const auto& recipe : {languages::support_recipe(variant(default_)),
                                   languages::device_reference(variant(default_))}) {
            if (recipe && built(*recipe).file.empty()) {
                return compiling;
            }
        }
        return shapes_of(default_) == shapes_of(compiling) ? default_ : compiling;
    }

    std::unique_ptr<worker::Worker>
    prepared_worker(const Settings& compiling, const std::filesystem::path& answer_folder = {}) {
        const Settings settings = reference_settings(compiling);
        auto worker = std::make_unique<worker::Worker>(
            local_, workspace_.scratch(),
            backends::Order{.manifest = workspace_.manifest(),
                            .problem = job_.problem,
                            .backend = local_.platform.backend,
                            .device = local_.device,
                            .cores = local_.cores,
                            .memory_bytes = local_.platform.memory_bytes,
                            .tools =
                                needed_file(backends::runtime_of(local_.platform.backend).tools(),
                                            "the worker's own code"),
                            .support = needed_file(languages::support_recipe(variant(settings)),
                                                   "the reference or init function"),
                            .settings = settings},
            python_);
        build::Built answer{
            .file = needed_file(languages::device_reference(variant(settings)), "the reference")};
        const bool by_default = kernel_.answer == Answer::default_settings;
        answer = by_default ? compiled_variant(default_).built : answer;
        Measurement result = answer.result;
        if (result.status == Status::ok) {
            locks_.hold_for_timing(job_.stop);
            // A reference is usually serial and untuned.
            const Settings& used = by_default ? default_ : settings;
            backends::Order order{.task = backends::Task::prepare,
                                  .library = answer.file,
                                  .settings = used,
                                  .flush_denormals = flushes_denormals(used),
                                  .answer_folder = answer_folder};
            const Seconds limit(std::max(10 * kernel_.timeout_s, 20.0) +
                                (python_.empty() ? 0 : kernel_.compile_timeout_s));
            const auto start = Clock::now();
            result = worker->run(order, limit, job_.stop);
            warnings_.insert(worker->reply().warnings.begin(), worker->reply().warnings.end());
            if (result.status == Status::ok && answer_folder.empty() &&
                std::ranges::any_of(kernel_.arguments, [this](const Argument& array) {
                    return worker::needs_probing(kernel_, array);
                })) {
                // If the reference cannot take those inputs, the tolerances stay as they are.
                order.task = backends::Task::perturb;
                worker->run(order, std::min(limit, 8 * Seconds(Clock::now() - start) + Seconds(2)),
                            job_.stop);
            }
        }
        // Whatever the reference left in that process must not reach a variant.
        worker->retire();
        if (result.status != Status::ok) {
            throw Error(
                fmt::format("{}{}{} failed: {}",
                            answer_folder.empty() ? "no variant can be checked, because " : "",
                            kernel_.init.empty() ? "" : kernel_.init + " or ",
                            by_default                  ? "the default variant"
                            : kernel_.reference.empty() ? "the reference"
                                                        : kernel_.reference,
                            result.message));
        }
        return worker;
    }

    /// A paused worker keeps its context, which on an exclusive card would shut all others out.
    void set_aside(worker::Worker& worker) const {
        if (local_.device && local_.device->is_exclusive) {
            worker.retire();
        } else {
            worker.pause();
        }
    }

    /// The one in use is first, and the others are set aside.
    worker::Worker& worker_for(const Settings& settings, const Shapes& shapes) {
        const auto owner = kept_apart_.contains(settings) ? std::optional(settings) : std::nullopt;
        const auto found = std::ranges::find_if(workers_, [&](const Prepared& one) {
            return one.shapes == shapes && one.owner == owner;
        });
        if (!workers_.empty() && found != workers_.begin()) {
            set_aside(*workers_.front().worker);
        }
        if (found != workers_.end()) {
            workers_.splice(workers_.begin(), workers_, found);
            return *found->worker;
        }
        const double room = 0.5 * static_cast<double>(local_.platform.memory_bytes) /
                            instantiate(kernel_, job_.problem, settings).memory_bytes;
        while (!workers_.empty() &&
               static_cast<double>(workers_.size() + 1) > std::min(room, most_workers)) {
            workers_.pop_back();
        }
        workers_.push_front({shapes, owner, prepared_worker(settings)});
        return *workers_.front().worker;
    }

    [[nodiscard]] bool flushes_denormals(const Settings& settings) const {
        return asks_for_fast_math(local_.host.flags) ||
               asks_for_fast_math(flags_for(kernel_, job_.problem, settings));
    }

    /// A Python function is compiled by its first call in each process.
    Measurement run_in(worker::Worker& worker, const backends::Order& order) const {
        if (is_python(kernel_) && !worker.libraries().contains(order.library)) {
            const double limit_s = kernel_.compile_timeout_s;
            // Binding makes that call, and this order asks for no other.
            Measurement first = worker.run({.task = backends::Task::repeat,
                                            .library = order.library,
                                            .settings = order.settings},
                                           Seconds(limit_s), job_.stop);
            if (first.status == Status::timeout) {
                first.message = fmt::format(
                    "its first call did not return within {} s (compile_timeout_s)", limit_s);
                first.limit = Limit{limit_s, true};
            }
            if (first.status != Status::ok) {
                return first;
            }
        }
        return worker.run(order, Seconds(kernel_.timeout_s), job_.stop);
    }

    /// One failure is final, unless it shows to be the worker's: a wrong result must come in every
    /// call there, and no failure in many calls of a new process.
    bool was_harmed(worker::Worker& worker, backends::Order order, Status failure) {
        order.task = backends::Task::verify;
        const auto gives = [&](Status status, int calls) {
            for (int call = 0; call < calls; ++call) {
                if (run_in(worker, order).status != status) {
                    return false;
                }
            }
            return true;
        };
        if (failure == Status::wrong_result &&
            (worker.reply().spent || !gives(failure, repeats_in_used_worker))) {
            return false;
        }
        worker.retire();
        return gives(Status::ok, least_checked_calls);
    }

    /// The order lacks what depends on the variant's code.
    Measurement run(backends::Order order) {
        const Settings& settings = order.settings;
        const Compiled& compiled = compiled_variant(settings);
        const build::Built& code = compiled.built;
        if (code.file.empty()) {
            return code.result;
        }
        worker::Worker& worker = worker_for(settings, compiled.shapes);
        const bool is_new = !worker.libraries().contains(code.file);
        if (is_new && worker.libraries().size() >= libraries_per_worker) {
            worker.retire();
        }
        const bool in_used_worker = is_new && !worker.libraries().empty();
        locks_.hold_for_timing(job_.stop);
        order.library = code.file;
        order.flush_denormals = compiled.flushes_denormals;
        Measurement result = run_in(worker, order);
        // The fault may be what an earlier variant left behind. On a GPU that is wrong data at
        // most.
        if (in_used_worker &&
            (result.status == Status::wrong_result ||
             (result.status == Status::crash && !local_.is_discrete())) &&
            was_harmed(worker, order, result.status)) {
            kept_apart_.insert(settings);
            result = run_in(worker, order);
        }
        if (result.status == Status::crash && build::tells_of_node_fault(result.message)) {
            throw Error("the kernel cannot work on this node: " + result.message);
        }
        result.metrics.insert(code.result.metrics.begin(), code.result.metrics.end());
        return result;
    }

    Assignment job_;
    const Kernel& kernel_;
    const platform::LocalPlatform& local_;
    Settings default_;
    platform::PlatformLocks locks_;
    build::Workspace workspace_;
    CompileQueue queue_;
    /// Empty unless the kernel has Python code.
    Environment python_;
    std::list<Prepared> workers_;
    Clock::time_point warm_until_;
    std::map<Settings, Compiled> variants_;
    /// Variants that others have been seen to harm. Each is timed in a worker of its own.
    std::set<Settings> kept_apart_;
    std::optional<platform::Paths> of_default_;
    std::set<std::string> warnings_;
};

} // namespace

std::unique_ptr<Executor> make_worker_executor(const Assignment& assignment) {
    return std::make_unique<WorkerExecutor>(assignment);
}

void write_answer(const Assignment& assignment, const std::filesystem::path& folder) {
    WorkerExecutor(assignment).write_answer(folder);
}

} // namespace crosstune::jobs
