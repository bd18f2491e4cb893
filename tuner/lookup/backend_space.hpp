#pragma once

#include "schema/reports/look_up.hpp"
#include "tuner/kernel/kernel.hpp"

namespace crosstune::lookup {

/// A `SpaceDescription`, ready to judge settings.
class BackendSpace {
public:
    /// `place` starts each message. Throws InputError.
    BackendSpace(const SpaceDescription& description, const SettingsFile& file,
                 const std::string& place);

    [[nodiscard]] const std::vector<Backend>& backends() const { return backends_; }
    /// It has only what spaces need: the name, the problem, parameters and constraints.
    [[nodiscard]] const Kernel& kernel() const { return kernel_; }
    /// Each parameter's preferred value.
    [[nodiscard]] const Settings& preferred() const { return preferred_; }
    [[nodiscard]] bool has_launch_settings() const { return !at_launch_.empty(); }

    /// The settings that an application is compiled with: a variant.
    [[nodiscard]] Settings compiled_part(Settings settings) const;
    /// Whether each launch stays within the limits.
    [[nodiscard]] bool fits(const Problem& problem, const Settings& settings,
                            const ResourceLimits& limits) const;

private:
    struct Amount {
        std::string resource;
        expression::Expression amount;
        expression::Expression steps;
    };

    std::vector<Backend> backends_;
    Kernel kernel_;
    Settings preferred_;
    std::vector<std::string> at_launch_;
    std::vector<Amount> needs_;
};

/// `stated`, and for the rest what every device of the back end has in common. Throws InputError
/// for an unknown resource.
ResourceLimits limits_on(Backend backend, ResourceLimits stated);

/// The parameters that are not macros.
std::vector<std::string> library_settings_of(const Kernel& kernel);

} // namespace crosstune::lookup
