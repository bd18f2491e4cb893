// The platform that this process runs on, described as an agent on its node would describe it.
#pragma once

#include "clients/node/config.hpp"
#include "tuner/lookup/steps.hpp"

namespace crosstune::node {

/// Where an application would run the kernel, in the order in which to look.
std::vector<Backend> likely_backends(const lookup::SettingsIndex& index);

/// It looks at each device once, and only if a kernel could run there.
class ThisPlatform {
public:
    /// The first call counts. Returns whether this was it.
    bool set_compiler(const std::string& family, int major);

    /// With the platform and the limits filled in. What `config` states goes before what is seen.
    lookup::Question question_for(std::vector<Backend> backends, const Config& config);

private:
    /// Nothing if the process sees no such device.
    const std::optional<lookup::Question>& seen_on(Backend backend);

    std::string compiler_;
    int compiler_major_ = 0;
    std::map<Backend, std::optional<lookup::Question>> seen_;
};

/// Whether a program picks its device itself, as with OpenCL, and so has to name its platform.
bool chooses_own_device(Backend backend);

} // namespace crosstune::node
