#pragma once

#include "clients/cpp/refresher.hpp"
#include "clients/node/this_platform.hpp"

namespace crosstune::client {

using SettingsIndexes = std::vector<std::shared_ptr<const lookup::SettingsIndex>>;

/// All that a process has of one kernel's settings: the server's, shipped files, and a header's.
class SettingsSources {
public:
    /// `reference` is NAME or NAME@HASH. Of `shipped`, it keeps those that are of that kernel.
    SettingsSources(std::string reference, const SettingsIndexes& shipped);
    /// For the version and the variants of a header.
    SettingsSources(const std::shared_ptr<const lookup::SettingsIndex>& compiled,
                    const SettingsIndexes& shipped);

    [[nodiscard]] const std::string& reference() const { return reference_; }
    /// What to ask the server for.
    [[nodiscard]] std::string target() const;
    /// Returns whether a look-up could now give something else.
    bool take(const Update& update);

    struct Found {
        Choice choice;
        PlatformDescription platform;
        bool is_portable = false;
    };
    /// `for_launch`: the caller can apply only launch settings. Without a header, its kernel is
    /// then taken to be compiled with the defaults.
    Found look_up(const Problem& sizes, bool for_launch, node::ThisPlatform& here,
                  const node::Config& config);

private:
    /// The one with the latest results first, and of equals the server's. All are of one version.
    [[nodiscard]] SettingsIndexes sources() const;
    [[nodiscard]] Found nothing(node::ThisPlatform& here, const node::Config& config) const;

    std::string reference_;
    std::optional<std::vector<Settings>> variants_;
    std::shared_ptr<const lookup::SettingsIndex> fetched_;
    SettingsIndexes local_;
    /// The sources as they were at the first look-up, which go on choosing the variants.
    SettingsIndexes choosing_;
    /// The variants that `choose` has given the application.
    std::vector<Settings> given_;
    std::string fault_;
};

/// Remarks on those that cannot be read, and leaves them out.
SettingsIndexes read_shipped(const node::Config& config);

} // namespace crosstune::client
