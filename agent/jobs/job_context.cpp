#include "agent/jobs/job_context.hpp"

#include "agent/platform/node_files.hpp"
#include "schema/dependencies.hpp"

namespace crosstune::jobs {

RunContext context_for(const Job& job, Executor& executor) {
    RunContext context = executor.context();
    context.merge(executor.node_files());
    for (const auto& [key, version] : job.dependencies) {
        if (key.starts_with(file_key) && !context.contains(key)) {
            context[key] = platform::content_version(key.substr(file_key.size()));
        }
    }
    return context;
}

} // namespace crosstune::jobs
