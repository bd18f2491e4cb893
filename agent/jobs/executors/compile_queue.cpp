#include "agent/jobs/executors/compile_queue.hpp"

#include <algorithm>

namespace crosstune::jobs {

CompileQueue::CompileQueue(const Assignment& assignment, const build::Workspace& workspace)
    : builder_(assignment.package, assignment.local, workspace),
      locks_(assignment.setup.lock_file, assignment.local), job_stop_(assignment.stop) {}

void CompileQueue::abandon() {
    batch_stop_.request_stop();
    running_ = {};
    batch_stop_ = {};
}

void CompileQueue::start(std::vector<backends::Recipe> recipes) {
    std::erase_if(recipes,
                  [this](const backends::Recipe& recipe) { return builder_.is_done(recipe); });
    if (recipes.empty()) {
        return;
    }
    abandon();
    has_cores_ = false;
    running_ = std::async(std::launch::async, [this, recipes = std::move(recipes)] {
        const std::stop_callback forward(job_stop_, [this] { batch_stop_.request_stop(); });
        const std::shared_ptr<void> at_exit(nullptr, [this](void*) { locks_.release(); });
        if (builder_.takes_device()) {
            locks_.hold_for_timing(batch_stop_.get_token());
        } else {
            locks_.hold_for_compiling(batch_stop_.get_token());
        }
        has_cores_ = true;
        builder_.build(recipes, batch_stop_.get_token());
    });
}

bool CompileQueue::wait_briefly() {
    if (!running_.valid()) {
        return true;
    }
    const auto before = Clock::now();
    const bool done = running_.wait_for(std::chrono::milliseconds(10)) == std::future_status::ready;
    waited_ += has_cores_ ? Seconds{} : Clock::now() - before;
    if (done) {
        running_.get();
    }
    return done;
}

void CompileQueue::wait_for_all() {
    while (!wait_briefly()) {
    }
}

build::Built CompileQueue::wait_for(const backends::Recipe& recipe) {
    for (;;) {
        if (auto built = builder_.find(recipe)) {
            return *built;
        }
        if (wait_briefly()) {
            start({recipe});
        }
    }
}

} // namespace crosstune::jobs
