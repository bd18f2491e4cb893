#pragma once

#include "schema/backend.hpp"

namespace crosstune::inline schema {

struct Platform {
    std::string name;
    Backend backend = host_backend;
    std::string device;
    std::string compiler;
    int compiler_major = 0;
    /// What the compiler generates code for, with `native` resolved.
    std::string target;
    std::vector<std::string> flags;
    int cores = 0;
    /// The name that a config file gave it. A label makes a platform of its own.
    std::string label;
    /// Not part of the identity: nodes of one kind differ slightly.
    std::int64_t memory_bytes = 0;
    /// `cpu` or `gpu`, where the back end does not tell. Not part of the identity.
    std::string stated_class;
};

/// What platforms have in common when only their compiler or back end differs.
std::string device_name(const Platform& platform);

/// `cpu`, `gpu`, or empty if it is not known.
std::string device_class(const Platform& platform);

/// Equal for identical nodes.
std::string identity_of(const Platform& platform);

/// The name for a platform whose own is taken by another.
std::string distinct_name(const Platform& platform);

/// The platform with this name; else the only one with this compiler, or with this text in its
/// name. Throws InputError if there are several, and returns null if there is none.
const Platform* match_platform(std::string_view wanted, const std::vector<Platform>& platforms);

/// As `match_platform`, but none is an InputError too.
const Platform& choose_platform(std::string_view wanted, const std::vector<Platform>& platforms);

} // namespace crosstune::inline schema
