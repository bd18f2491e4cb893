#include "clients/cli/options/kernel_argument.hpp"
#include "clients/cli/sweeps/launch_plans.hpp"
#include "clients/cli/sweeps/workload.hpp"
#include "clients/cli/views/views.hpp"
#include "schema/json/wire.hpp"
#include "schema/protocol/fetch.hpp"
#include "tuner/package/implementations.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace crosstune::cli {
namespace {

void print_ended_sweep(Transport& server, const SweepReport& sweep, const SweepOptions& options) {
    if (options.connection.json) {
        print(encode(sweep, 2));
        for (const SweepResult& result : sweep.results) {
            if (result.error || (!result.settings && !result.failures.empty())) {
                note(fmt::format("no best on {}: {}", result.platform,
                                 result.error ? *result.error : result.failures.front().message));
            }
        }
        return;
    }
    print_sweep(
        sweep, options.kernel,
        options.connection.as_arguments() +
            (options.node.config.empty() ? "" : " --config " + shell_word(options.node.config)));
    for (const SweepResult& result : sweep.results) {
        if (!options.only.empty() && result.fastest_ns) {
            print(fmt::format("\nfastest with {} on {}, in the search: {}", join(options.only, " "),
                              result.platform, time_text(*result.fastest_ns)));
        }
    }
    std::vector<Problem> shown;
    for (const SweepResult& result : sweep.results) {
        if (result.settings && !contains(shown, result.problem)) {
            shown.push_back(result.problem);
            const Query query{{"kernel", sweep.kernel + "@" + sweep.version},
                              {"problem", to_text(result.problem)}};
            const auto matrix = fetch<MatrixReport>(server, "/v1/matrix", query);
            if (matrix.platforms.size() > 1) {
                print();
                print(matrix_document(matrix));
            }
        }
    }
}

class OneKernel : public Workload {
public:
    explicit OneKernel(std::string origin) : origin_(std::move(origin)) {}

    SweepOutcome run(SweepSession& session, const SweepOptions& options) const override {
        const SweepReport started = submit(session, options.request);
        if (!options.detach) {
            return outcome_of({session.finish(started)});
        }
        if (options.request.node_kinds.empty() && !started.unserved.empty()) {
            note("no agent is connected for " + join(started.unserved) + "; the work stays queued");
        }
        return {{started}};
    }

    void show(const SweepOutcome& outcome, Transport& server,
              const SweepOptions& options) const override {
        const SweepReport& sweep = outcome.sweeps.at(0);
        if (!options.detach) {
            if (std::ranges::any_of(sweep.results, [](const SweepResult& result) {
                    return result.application.has_value();
                })) {
                write_plans(options.connection, server, {});
            }
            print_ended_sweep(server, sweep, options);
        } else if (options.connection.json) {
            print(encode(sweep, 2));
        } else {
            print(fmt::format("sweep {0} is queued; follow it with `crosstune status {0}{1}`",
                              sweep.id, options.connection.as_arguments()));
        }
    }

private:
    SweepReport submit(SweepSession& session, const SweepRequest& request) const {
        try {
            return session.submit({"POST", "/v1/sweeps", encode(request)});
        } catch (const InputError& error) {
            // The server knows the manifest only by its path within the bundle.
            const std::string message = error.what();
            if (request.bundle && message.starts_with(request.bundle->manifest + ": ")) {
                throw InputError(origin_ + message.substr(request.bundle->manifest.size()));
            }
            throw;
        }
    }

    /// What messages call the manifest, if the kernel is a local one.
    std::string origin_;
};

} // namespace

std::unique_ptr<Workload> one_kernel(SweepOptions& options) {
    SweepRequest& request = options.request;
    if (options.small) {
        request.problems = {package::small_problem_of(local_or_suite_package(options.kernel))};
    }
    auto package = options.application.program.empty() ? local_package(options.kernel)
                                                       : application_package(options.application);
    if (!package) {
        request.kernel = options.kernel;
        return std::make_unique<OneKernel>("");
    }
    if (!package->kernel.device && package->kernel.by_backend.empty()) {
        options.node.hosts_suffice = request.platforms;
    }
    request.bundle = std::move(package->bundle);
    return std::make_unique<OneKernel>(package->kernel.origin);
}

} // namespace crosstune::cli
