#include "agent/jobs/application/checked_runs.hpp"

#include "system/processes/write_limit.hpp"
#include "tuner/kernel/command_lines.hpp"

#include <fmt/core.h>

namespace crosstune::jobs {
namespace {

/// Two default runs may agree by chance on a number that varies, so a difference is worth a third.
constexpr int most_learned = 3;

bool has_succeeded(const ApplicationRun& run) {
    return run.exit && run.exit->code == 0 && run.exit->signal == 0;
}

} // namespace

CheckedRuns::CheckedRuns(const Assignment& job, std::function<void()> before_run)
    : runner_(job), before_run_(std::move(before_run)),
      expected_({job.package.kernel.command->check.rtol, job.package.kernel.command->check.atol}),
      default_limit_(job.package.kernel.timeout_s) {}

ApplicationRun CheckedRuns::run_once(const RunRequest& request) {
    before_run_();
    ++count_;
    return runner_.run(request);
}

ApplicationRun CheckedRuns::run_default(bool records) {
    ApplicationRun run = run_once({.records = records, .limit = default_limit_});
    if (!has_succeeded(run)) {
        const std::string& printed = run.output.at("");
        throw Error(fmt::format(
            "with nothing changed, the application {}{}\n{}",
            run.exit ? run.exit->text() : fmt::format("ran for over {} s", default_limit_.count()),
            can_limit_writes() && contains_any(printed, {"Permission denied", "permission denied"})
                ? "; it runs in a copy of its folder, and may write only there and to paths on its "
                  "command line"
                : "",
            last_words(printed)));
    }
    if (records || learned_ < most_learned) {
        expected_.learn(run.output);
        ++learned_;
    }
    // One thread in place of all may take that many times as long, and one that hangs far longer.
    const auto cores = static_cast<double>(runner_.command().cores.size());
    limit_ = std::max(limit_, (cores + 10) * run.took + Seconds(5));
    return run;
}

CheckedRun CheckedRuns::run(RunRequest request) {
    request.limit = limit_;
    CheckedRun run{run_once(request)};
    if (!has_succeeded(run)) {
        run.status = run.exit ? Status::crash : Status::timeout;
        run.fault = "the application " + (run.exit ? run.exit->text() : "did not end");
        return run;
    }
    std::optional<std::string> difference = expected_.difference(run.output);
    if (difference && learned_ < most_learned) {
        run_default(false);
        difference = expected_.difference(run.output);
    }
    if (difference) {
        run.status = Status::wrong_result;
        run.fault = *difference;
    }
    return run;
}

} // namespace crosstune::jobs
