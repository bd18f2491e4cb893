#include "agent/host/host_executor.hpp"

#include "agent/core_lock.hpp"
#include "agent/host/compiler.hpp"
#include "agent/worker/worker.hpp"
#include "schema/wire.hpp"
#include "tuner/space.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>

namespace crosstune {
namespace {

/// Loaded libraries are never unloaded, so a worker is replaced after this many.
constexpr std::size_t libraries_per_worker = 512;

bool asks_for_fast_math(const std::vector<std::string>& flags) {
    return contains(flags, "-Ofast") || contains(flags, "-ffast-math");
}

class HostExecutor : public Executor {
public:
    HostExecutor(const Package& package, const Problem& problem, const LocalPlatform& local,
                 const HostSetup& setup, std::stop_token stop)
        : package_(package), kernel_(package.kernel), problem_(problem), local_(local),
          node_(setup.node), stop_(std::move(stop)), default_(default_settings(kernel_, problem)),
          lock_(setup.lock_file, local.cores), compiler_(package, local, setup.cache),
          worker_(setup.program, compiler_.scratch(),
                  {.manifest = compiler_.manifest(),
                   .problem = problem,
                   .cores = local.cores,
                   .memory_bytes = local.platform.memory_bytes,
                   .flush_denormals = asks_for_fast_math(local.platform.flags) ||
                                      asks_for_fast_math(kernel_.flags)}) {}

    [[nodiscard]] std::size_t batch_size() const override { return 6 * local_.cores.size(); }

    void compile(const std::vector<Settings>& batch) override {
        std::vector<std::vector<Unit>> libraries;
        libraries.reserve(batch.size() + 2);
        for (const Settings& settings : batch) {
            libraries.push_back(variant_units(package_, problem_, settings));
        }
        if (!prepared_ && has_support()) {
            libraries.push_back(support_units(package_, problem_, default_));
        }
        build(libraries);
    }

    Measurement verify(const Settings& settings) override { return run(Task::verify, settings, 0); }
    Measurement sample(const Settings& settings, int count) override {
        return run(Task::sample, settings, count);
    }

    void rest() override {
        worker_.pause();
        lock_.release();
    }

    [[nodiscard]] Seconds waited() const override { return lock_.waited(); }
    [[nodiscard]] std::int64_t compiled() const override { return compiler_.compiled(); }

    [[nodiscard]] RunContext context() const override {
        utsname system{};
        ::uname(&system);
        RunContext context{{"node", node_},
                           {"system", fmt::format("{} {}", system.sysname, system.release)},
                           {"compiler", local_.compiler_version},
                           {"libraries", join(kernel_.libraries, " ")},
                           {"cache", to_text(kernel_.cache)},
                           {"crosstune", std::string(product_version())}};
        context.insert(worker_.binding().begin(), worker_.binding().end());
        return context;
    }

private:
    [[nodiscard]] bool has_support() const {
        return !kernel_.init.empty() || !kernel_.reference.empty();
    }

    void build(const std::vector<std::vector<Unit>>& libraries) {
        if (!std::ranges::all_of(
                libraries, [&](const auto& units) { return compiler_.find(units).has_value(); })) {
            worker_.pause();
            lock_.acquire(Hold::shared, stop_);
            compiler_.build(libraries, stop_);
            lock_.release();
        }
    }

    Compiler::Built built(const std::vector<Unit>& units) {
        for (;;) {
            if (auto found = compiler_.find(units)) {
                return *found;
            }
            build({units});
        }
    }

    /// The reference shares its source with the variants, so it needs settings that compile.
    std::string support_library(const Settings& compiling) {
        Compiler::Built support = built(support_units(package_, problem_, default_));
        if (support.library.empty()) {
            support = built(support_units(package_, problem_, compiling));
        }
        if (support.library.empty()) {
            throw Error("the reference or init function does not compile: " +
                        support.failure.message);
        }
        return support.library;
    }

    void prepare(const Settings& compiling) {
        Order order{.task = Task::prepare,
                    .support = has_support() ? support_library(compiling) : "",
                    .settings = default_};
        Measurement result;
        if (kernel_.answer == Answer::default_settings) {
            const Compiler::Built variant = built(variant_units(package_, problem_, default_));
            order.library = variant.library;
            result = variant.failure;
        }
        if (result.status == Status::ok) {
            lock_.acquire(Hold::alone, stop_);
            // A reference is usually serial and untuned.
            result = worker_.run(order, Seconds(std::max(10 * kernel_.timeout_s, 20.0)), stop_);
        }
        // Whatever the reference left in that process must not reach a variant.
        worker_.retire();
        if (result.status != Status::ok) {
            throw Error(
                fmt::format("no variant can be checked, because {}{} failed: {}",
                            kernel_.init.empty() ? "" : kernel_.init + " or ",
                            kernel_.reference.empty() ? "the default variant" : kernel_.reference,
                            result.message));
        }
        prepared_ = true;
    }

    Measurement run(Task task, const Settings& settings, int count) {
        auto variant = variants_.find(settings);
        if (variant == variants_.end()) {
            variant =
                variants_.emplace(settings, built(variant_units(package_, problem_, settings)))
                    .first;
        }
        const std::string library = variant->second.library;
        if (library.empty()) {
            return variant->second.failure;
        }
        if (!prepared_) {
            prepare(settings);
        }
        const bool is_new = !worker_.libraries().contains(library);
        if (is_new && worker_.libraries().size() >= libraries_per_worker) {
            worker_.retire();
        }
        const bool in_used_worker = is_new && !worker_.libraries().empty();
        lock_.acquire(Hold::alone, stop_);
        const Order order{.task = task, .library = library, .settings = settings, .count = count};
        Measurement result = worker_.run(order, Seconds(kernel_.timeout_s), stop_);
        // The fault may be what an earlier variant left behind in that process.
        if (in_used_worker &&
            (result.status == Status::crash || result.status == Status::wrong_result)) {
            worker_.retire();
            result = worker_.run(order, Seconds(kernel_.timeout_s), stop_);
        }
        return result;
    }

    const Package& package_;
    const Kernel& kernel_;
    Problem problem_;
    const LocalPlatform& local_;
    std::string node_;
    std::stop_token stop_;
    Settings default_;
    CoreLock lock_;
    Compiler compiler_;
    Worker worker_;
    bool prepared_ = false;
    std::map<Settings, Compiler::Built> variants_;
};

} // namespace

std::unique_ptr<Executor> make_host_executor(const Package& package, const Problem& problem,
                                             const LocalPlatform& local, const HostSetup& setup,
                                             std::stop_token stop) {
    return std::make_unique<HostExecutor>(package, problem, local, setup, std::move(stop));
}

} // namespace crosstune
