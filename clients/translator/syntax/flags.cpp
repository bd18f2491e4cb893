#include "clients/translator/syntax/flags.hpp"

#include <glob.h>

#include <algorithm>
#include <array>

namespace crosstune::translator {

bool is_cpp_source(const std::string& name, const std::vector<std::string>& flags) {
    bool is_cpp = !name.ends_with(".c") && !name.ends_with(".h");
    for (std::size_t i = 0; i < flags.size(); ++i) {
        if (flags[i].starts_with("-x")) {
            const bool apart = flags[i] == "-x" && i + 1 < flags.size();
            const std::string language = apart ? flags[i + 1] : flags[i].substr(2);
            is_cpp = language == "c++" || (is_cpp && language != "c");
        }
    }
    return is_cpp;
}

std::vector<std::string> parser_flags(const std::vector<std::string>& flags, bool is_cpp) {
    constexpr std::array with_value{"-D",      "-U",         "-I",       "-isystem",
                                    "-iquote", "-idirafter", "-include", "--sysroot"};
    std::vector<std::string> kept{"-x", is_cpp ? "c++" : "c",
                                  is_cpp ? "-std=gnu++20" : "-std=gnu17", "-Wno-everything",
                                  "-ferror-limit=0"};
    for (std::size_t i = 0; i < flags.size(); ++i) {
        const std::string& flag = flags[i];
        const auto* const option = std::ranges::find_if(
            with_value, [&](const char* prefix) { return flag.starts_with(prefix); });
        if (option != with_value.end()) {
            kept.push_back(flag);
            if (flag == *option && i + 1 < flags.size()) {
                kept.push_back(flags[++i]);
            }
        } else if (flag == "-fopenmp" || flag.starts_with("-fopenmp=")) {
            // With the option itself, libclang hides the statements under a directive.
            kept.emplace_back("-D_OPENMP=201511");
        } else if (flag == "-fopenacc") {
            kept.emplace_back("-D_OPENACC=201711");
        } else if (flag.starts_with("-march=") || flag.starts_with("-mavx") ||
                   (flag.starts_with("-std=") && is_cpp == (flag.find("++") != flag.npos))) {
            kept.push_back(flag);
        }
    }
    return kept;
}

void add_gcc_headers(std::vector<std::string>& arguments) {
    glob_t found{};
    if (::glob("/usr/lib{,64}/gcc/*/*/include/omp.h", GLOB_BRACE, nullptr, &found) == 0) {
        const std::string header = found.gl_pathv[found.gl_pathc - 1];
        arguments.insert(arguments.end(), {"-idirafter", header.substr(0, header.rfind('/'))});
    }
    ::globfree(&found);
}

} // namespace crosstune::translator
