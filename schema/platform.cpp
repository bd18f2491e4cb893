#include "schema/platform.hpp"

#include "system/hash.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::inline schema {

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

std::string device_name(const Platform& platform) {
    return platform.cores == 0 ? platform.device
                               : fmt::format("{} ({} core{})", platform.device, platform.cores,
                                             platform.cores == 1 ? "" : "s");
}

std::string device_class(const Platform& platform) {
    return platform.stated_class.empty() ? std::string(traits_of(platform.backend).device_class)
                                         : platform.stated_class;
}

std::string distinct_name(const Platform& platform) {
    return platform.name + "-" + identity_of(platform).substr(0, 6);
}

const Platform* match_platform(std::string_view wanted, const std::vector<Platform>& platforms) {
    const std::string lower = lower_case(wanted);
    const std::string compiler = lower == "g++" ? "gcc" : lower == "clang++" ? "clang" : lower;
    std::vector<const Platform*> by_compiler;
    std::vector<const Platform*> by_text;
    for (const Platform& platform : platforms) {
        if (platform.name == wanted) {
            return &platform;
        }
        if (platform.compiler == compiler || to_text(platform.backend) == lower) {
            by_compiler.push_back(&platform);
        }
        if (lower_case(platform.name).find(lower) != std::string::npos) {
            by_text.push_back(&platform);
        }
    }
    std::vector<const Platform*> found = by_compiler.empty() ? by_text : by_compiler;
    // A compiler's name means the host, unless it only offloads.
    if (std::ranges::count(found, host_backend, &Platform::backend) > 0) {
        std::erase_if(found, [](const Platform* platform) { return offloads(platform->backend); });
    }
    if (wanted.empty() || found.empty()) {
        return nullptr;
    }
    if (found.size() > 1) {
        std::vector<std::string> names;
        for (const Platform* platform : found) {
            names.push_back(platform->name);
        }
        throw InputError(fmt::format(R"(platform "{}" could be any of {})", wanted, join(names)));
    }
    return found.front();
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

} // namespace crosstune::inline schema
