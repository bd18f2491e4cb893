#pragma once

#include "system/processes/process.hpp"

#include <doctest/doctest.h>

#include <string>

namespace crosstune {

inline void build_shared_library(const std::string& c_source, const std::string& library) {
    Command command;
    command.arguments = {"/usr/bin/env", "cc", "-shared", "-fPIC", c_source, "-o", library};
    command.folder = std::filesystem::path(library).parent_path();
    const Finished compiled = run_command(command, Seconds(120));
    REQUIRE_MESSAGE(compiled.succeeded(), compiled.output);
}

} // namespace crosstune
