// A parallel region on the host, in either runtime.
#pragma once

#include "agent/preload/call.hpp"

namespace crosstune::preload {

/// Where Clang's launches say they are.
struct SourceLocation {
    std::array<std::int32_t, 4> flags;
    const char* text;
};

/// Sets the schedule of `schedule(runtime)` loops for as long as it lives.
class HostCall {
public:
    /// `site` is the call that launches `body`, where the name of `body` says nothing.
    HostCall(const void* body, bool states_threads, const void* site = nullptr,
             const SourceLocation* location = nullptr);
    HostCall(const HostCall&) = delete;
    HostCall& operator=(const HostCall&) = delete;
    ~HostCall();

    /// 0 if the runtime is to choose.
    [[nodiscard]] int threads() const { return threads_; }

private:
    HostCall(const void* body, unsigned stated, const void* site, const SourceLocation* location);

    Call call_;
    const void* body_;
    int threads_ = 0;
    /// To restore; 0 if it was not changed.
    unsigned schedule_ = 0;
    int chunk_ = 0;
};

/// The team that the runtime would give a region that is launched from this module now.
int usual_team(const void* caller);

} // namespace crosstune::preload
