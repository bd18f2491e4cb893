// An application's runs, each held against its default runs.
#pragma once

#include "agent/jobs/application/application_runner.hpp"
#include "tuner/regions/expected_output.hpp"

#include <functional>

namespace crosstune::jobs {

struct CheckedRun : ApplicationRun {
    Status status = Status::ok;
    /// As in `the output has 3 for 4`.
    std::string fault;
};

class CheckedRuns {
public:
    /// `before_run` is called before each.
    CheckedRuns(const Assignment& job, std::function<void()> before_run);

    /// Throws Error if it fails. What the first two print and write is the right answer.
    ApplicationRun run_default(bool records);
    CheckedRun run(RunRequest request);

    [[nodiscard]] const ApplicationRunner& runner() const { return runner_; }
    [[nodiscard]] const regions::ExpectedOutput& expected() const { return expected_; }
    [[nodiscard]] std::int64_t count() const { return count_; }

private:
    ApplicationRun run_once(const RunRequest& request);

    ApplicationRunner runner_;
    std::function<void()> before_run_;
    regions::ExpectedOutput expected_;
    Seconds default_limit_;
    /// For a run with changes.
    Seconds limit_{};
    int learned_ = 0;
    std::int64_t count_ = 0;
};

} // namespace crosstune::jobs
