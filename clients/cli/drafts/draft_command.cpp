#include "clients/cli/drafts/draft.hpp"

#include <fmt/core.h>

#include <regex>

namespace crosstune::cli {

void read_program(const std::filesystem::path& file, const std::string& text, Draft& draft) {
    const bool is_cmake = file.filename() == "CMakeLists.txt";
    const bool is_make = lower_case(file.filename().string()).ends_with("makefile");
    // What each kind of file leaves to its caller: a name, and a number or a switch.
    static const std::regex of_cmake(R"re(^\s*(?:set\((\w+)\s+"?(\d+)"?\s+CACHE|option\((\w+)))re");
    static const std::regex of_make(R"(^(\w+)\s*\?=\s*(\d+)\s*$)");
    static const std::regex of_script(R"(\$\{(\w+):[-=](\d+)\})");
    static const std::regex executable(R"(add_executable\(\s*([\w.-]+))");
    static const std::regex target(R"(^(?!all\b|clean\b)(\w[\w-]*)\s*:(?!=))");
    std::string program = draft.entry;
    for (const std::string& whole : split(text, '\n')) {
        const std::string line = whole.substr(0, 1000);
        std::smatch found;
        if (std::regex_search(line, found, is_cmake ? of_cmake : is_make ? of_make : of_script)) {
            draft.add_parameter(found[1].matched ? found[1] : found[3],
                                found[1].matched
                                    ? fmt::format("[{}]", parse_integer(found[2].str()).value_or(1))
                                    : R"(["OFF", "ON"])");
        }
        if (program.empty() && std::regex_search(line, found, is_cmake ? executable : target)) {
            program = found[1];
        }
    }
    const std::string folder = draft.sources.front();
    std::string settings;
    for (const auto& [name, values] : draft.parameters) {
        settings += fmt::format(is_cmake  ? fmt::runtime(R"(, "-D{0}={{{0}}}")")
                                : is_make ? fmt::runtime(R"(, "{0}={{{0}}}")")
                                          : fmt::runtime(R"(, "{0}": "{{{0}}}")"),
                                name);
    }
    program = is_cmake ? "build/" + program
                       : folder + "/" + (is_make ? program : file.filename().string());
    if (is_cmake) {
        draft.others.emplace_back(
            "build",
            fmt::format(R"([["cmake", "-S", {}, "-B", "build", "-DCMAKE_BUILD_TYPE=Release", )"
                        R"("-DCMAKE_CXX_COMPILER={{cxx}}"{}],)"
                        "\n    "
                        R"(["cmake", "--build", "build"]])",
                        json_string(folder), settings));
    } else if (is_make) {
        draft.others.emplace_back(
            "build", fmt::format(R"(["make", "-C", {}{}])", json_string(folder), settings));
    } else if (!settings.empty()) {
        draft.others.emplace_back("environment", "{" + settings.substr(2) + "}");
    }
    draft.others.emplace_back("run", "[" + json_string(program) + "]");
    draft.others.emplace_back("verify", R"({"pattern": "PASSED"})");
    draft.remarks.emplace_back(
        "give `run` its arguments, and `verify` a pattern that only right output matches");
}

} // namespace crosstune::cli
