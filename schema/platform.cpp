#include "schema/platform.hpp"

#include "schema/hash.hpp"

#include <fmt/core.h>

namespace crosstune {

std::string identity_of(const Platform& platform) {
    FieldHash hash;
    hash.add(to_text(platform.backend)).add(platform.device).add(platform.compiler);
    hash.add(std::to_string(platform.compiler_major)).add(platform.target);
    hash.add(std::to_string(platform.cores)).add(platform.label);
    for (const std::string& flag : platform.flags) {
        hash.add(flag);
    }
    return hash.hex(16);
}

const Platform* match_platform(std::string_view wanted, const std::vector<Platform>& platforms) {
    const std::string lower = lower_case(wanted);
    const std::string compiler = lower == "g++" ? "gcc" : lower == "clang++" ? "clang" : lower;
    std::vector<std::string> names;
    const Platform* found = nullptr;
    for (const Platform& platform : platforms) {
        if (platform.name == wanted) {
            return &platform;
        }
        if (platform.compiler == compiler ||
            (!lower.empty() && lower_case(platform.name).find(lower) != std::string::npos)) {
            names.push_back(platform.name);
            found = &platform;
        }
    }
    if (names.size() > 1) {
        throw InputError(fmt::format(R"(platform "{}" could be any of {})", wanted, join(names)));
    }
    return found;
}

const Platform& choose_platform(std::string_view wanted, const std::vector<Platform>& platforms) {
    if (const Platform* found = match_platform(wanted, platforms)) {
        return *found;
    }
    throw InputError(fmt::format(R"(unknown platform "{}" ({}))", wanted,
                                 platforms.empty()
                                     ? "no agent has offered one; start one with `crosstune agent`"
                                     : suggest(wanted, names_of(platforms), "platforms")));
}

} // namespace crosstune
