// What a compiler is given: the user's sources, with macros before and fixed entry points after.
#pragma once

#include "tuner/kernel/language.hpp"

namespace crosstune::backends {

struct Unit {
    SourceKind kind = SourceKind::cpp;
    /// Headers that no setting can affect, and that can therefore be precompiled.
    std::string preamble;
    std::string body;
    /// In place of the two, a Fortran file of the kernel's.
    std::string file;
    /// For this unit alone, such as a Fortran file's macros.
    std::vector<std::string> flags;
    /// Those of a Fortran file that are called with no interface, and so with no check.
    std::vector<std::string> external_procedures;
    /// Its body is the same for all variants and reads no file that their other units do not, so
    /// they can share its object file.
    bool is_shared = false;
};

/// What one library, or one device's code, is built from. Settings that differ only at launch give
/// equal recipes.
struct Recipe {
    std::vector<Unit> units;
    std::vector<std::string> flags;
    /// For a device: the functions that are asked for by name.
    std::vector<std::string> entries;
    /// For a device: the user's files, where the vendor's compiler may build them. Recipes with the
    /// same go to the same compiler.
    std::vector<std::string> origin;
    /// Some settings include headers that others do not, so the run-time compiler is tried last.
    bool has_varying_headers = false;
    /// For a device: it is a shared library that exports `crosstune_entry`.
    bool has_host_entry = false;

    [[nodiscard]] bool is_for_device() const { return units.front().kind == SourceKind::device; }
};

} // namespace crosstune::backends
