// crosstune-transform: the only program that needs libclang. `crosstune` runs it as
//     crosstune-transform FILE OUTPUT [--check-bounds] [NAME=VALUE]... -- [COMPILER OPTION]...
// It prints a line `parameter NAME RANK`, `choice NAME VALUE...`, `warning TEXT` or `included PATH`
// for each, or the reason for a refusal.
#include "clients/translator/translate.hpp"
#include "system/errors.hpp"
#include "system/file.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace crosstune::translator {
namespace {

void run(const std::vector<std::string>& arguments) {
    const auto dashes = std::ranges::find(arguments, "--");
    if (dashes == arguments.end() || dashes - arguments.begin() < 2) {
        throw InputError("this program is run by `crosstune transform FILE`");
    }
    Request request{.file = arguments[0], .flags = {dashes + 1, arguments.end()}};
    for (auto option = arguments.begin() + 2; option != dashes; ++option) {
        if (const std::size_t equals = option->find('='); equals != std::string::npos) {
            request.settings[option->substr(0, equals)] = option->substr(equals + 1);
        }
        request.check_bounds |= *option == "--check-bounds";
    }
    const Translation translation = translate(request, read_file(request.file));
    write_file(arguments[1], translation.text);
    for (const auto& [name, rank] : translation.parameters) {
        fmt::print("parameter {} {}\n", name, rank);
    }
    for (const auto& [name, values] : translation.choices) {
        fmt::print("choice {} {}\n", name, fmt::join(values, " "));
    }
    for (const std::string& warning : translation.warnings) {
        fmt::print("warning {}\n", warning);
    }
    for (const std::string& path : translation.included) {
        fmt::print("included {}\n", path);
    }
}

} // namespace
} // namespace crosstune::translator

int main(int count, char** arguments) {
    try {
        crosstune::translator::run({arguments + 1, arguments + count});
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return dynamic_cast<const crosstune::InputError*>(&error) != nullptr ? 2 : 1;
    }
}
