// A site that is given made-up results and asked about them.
#pragma once

#include "tests/server/scripted_site.hpp"

#include <fmt/core.h>

namespace crosstune::testing {

struct Results : Site {
    /// One series of the imported kernel `k`.
    void import(const std::string& platform, const std::string& problem, const Times& times) const {
        std::string text = "kernel,platform,problem,x,time_ms,status\n";
        for (const auto& [x, time] : times) {
            text += fmt::format("k,{},\"{}\",{},{}\n", platform, problem, x,
                                time == 0 ? ",crash" : fmt::format("{},ok", time));
        }
        std::ignore = post("/v1/imports?file=k.csv", text);
    }

    /// Its agent then leaves, so nothing is cross-applied.
    void sweep_on(const std::string& platform, std::int64_t n, const Times& times,
                  SweepRequest request = tiny()) {
        join(platform);
        request.problems = {{{"n", n}}};
        submit(on({platform}, request));
        for (auto job = lease(platform); job; job = lease(platform)) {
            deliver(job->kind == JobKind::tune
                        ? ending(*job, times)
                        : Batch{.lease = job->lease, .number = 1, .end = JobState::failed});
        }
        leave(platform);
    }

    [[nodiscard]] LookUpReport ask(const std::string& kernel, const std::string& platform,
                                   const std::string& problem = "", Query more = {}) const {
        more.insert({{"kernel", kernel}, {"platform", platform}, {"problem", problem}});
        return decode<LookUpReport>(get(make_target("/v1/best", more)));
    }

    [[nodiscard]] std::string exported(const std::string& kernel, Query more = {}) const {
        more.insert({{"kernel", kernel}, {"format", "settings"}});
        return get(make_target("/v1/export", more));
    }

    [[nodiscard]] std::vector<OpenMiss> misses() const {
        return decode<OpenMisses>(get("/v1/misses")).misses;
    }
};

inline SweepRequest dividing(const std::string& values = "[1, 2, 3, 4]") {
    return tiny(values, "void tiny();\n", {{"constraints", R"(["n % x == 0"])"}});
}

} // namespace crosstune::testing
