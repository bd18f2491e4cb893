#include "agent/languages/cuda_hip/library_headers.hpp"

#include "tuner/kernel/source_text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::languages {
namespace {

bool is_toolkits_or_standard(const Include& include, const package::Package& package) {
    const std::string& name = include.name;
    const bool is_own = std::ranges::any_of(package.bundle.files, [&](const auto& file) {
        return ("/" + file.first).ends_with("/" + name);
    });
    constexpr std::array starts{"cub/",    "thrust/",  "cuda",     "cublas",  "cufft",
                                "curand",  "cusparse", "cusolver", "cudnn",   "cooperative_groups",
                                "mma.h",   "hip/",     "hipcub/",  "hipblas", "rocprim/",
                                "rocblas", "std"};
    return !is_own && ((!include.quoted && name.find_first_of("./") == std::string::npos) ||
                       std::ranges::any_of(
                           starts, [&](const char* start) { return name.starts_with(start); }));
}

} // namespace

std::string with_headers_shielded(const std::string& code, Macros macros,
                                  const package::Package& package) {
    std::erase_if(macros, [](const auto& macro) {
        constexpr std::array starts{"_",     "NDEBUG", "CUB_", "THRUST_",
                                    "CUDA_", "CCCL_",  "HIP_", "ROCPRIM_"};
        return std::ranges::any_of(
            starts, [&](const char* start) { return macro.first.starts_with(start); });
    });
    std::string before;
    std::string after;
    for (const auto& [name, value] : macros) {
        // NVRTC's `#pragma pop_macro` does not bring back a macro from the command line.
        before += fmt::format("#undef {}\n", name);
        after += fmt::format("#undef {0}\n#define {0} {1}\n", name, value);
    }
    std::string shielded;
    int next = 1;
    bool in_comment = false;
    for (const std::string& line : split(code, '\n')) {
        next = line.starts_with("#line 1 ") ? 1 : next + 1;
        const bool is_directive = !macros.empty() && !in_comment && trim(line).starts_with('#');
        for (std::string_view rest = line; !rest.empty();) {
            const std::size_t end = rest.find("*/", in_comment ? 0 : 2);
            const bool is_comment = in_comment || rest.starts_with("/*");
            const std::size_t length =
                in_comment ? std::min(end, rest.size()) + 2 : length_of_comment_or_literal(rest);
            in_comment = is_comment && end == std::string::npos;
            rest.remove_prefix(std::min(length, rest.size()));
        }
        const bool is_whole = is_directive && !in_comment && !trim(line).ends_with('\\');
        const std::vector<Include> includes = is_whole ? includes_of(line) : std::vector<Include>{};
        const bool shields =
            !includes.empty() && is_toolkits_or_standard(includes.front(), package);
        shielded += shields ? before + line + "\n" + after : line + "\n";
        // The number is set again after each branch, in case the added lines were skipped.
        if (shields || (is_whole && (mentions(line, "endif") || mentions(line, "else") ||
                                     mentions(line, "elif")))) {
            shielded += fmt::format("#line {}\n", next);
        }
    }
    return shielded;
}

bool has_varying_headers(const std::string& code, const Macros& macros) {
    std::vector<bool> varying;
    for (const std::string& line : split(code, '\n')) {
        const std::string text = trim(line);
        const std::string directive = text.starts_with('#') ? trim(text.substr(1)) : "";
        if (directive.starts_with("if")) {
            varying.push_back(false);
        }
        if (varying.empty()) {
            continue;
        }
        if (directive.starts_with("if") || directive.starts_with("elif")) {
            varying.back() =
                varying.back() || std::ranges::any_of(macros, [&](const auto& macro) {
                    return macro.first != "kernel_tuner" && mentions(directive, macro.first);
                });
        } else if (directive.starts_with("endif")) {
            varying.pop_back();
        } else if (directive.starts_with("include") && contains(directive, '<') &&
                   contains(varying, true)) {
            return true;
        }
    }
    return false;
}

} // namespace crosstune::languages
