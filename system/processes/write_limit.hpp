// Keeps a process and its children from writing outside some folders, with Linux's Landlock, which
// needs no privileges.
#pragma once

#include "system/file.hpp"

#include <vector>

namespace crosstune::inline system {

/// Linux 5.19 and later can, unless Landlock is switched off.
bool can_limit_writes();

class WriteLimit {
public:
    /// With no folders, or where Linux cannot, it limits nothing. Absent folders are passed over.
    explicit WriteLimit(const std::vector<std::filesystem::path>& writable);

    /// To the calling process, for good. It may be called between fork and exec.
    [[nodiscard]] bool apply() const;

private:
    Descriptor rules_;
};

} // namespace crosstune::inline system
