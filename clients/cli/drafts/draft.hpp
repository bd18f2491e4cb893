// A kernel.json that is worked out from a source, for its user to finish.
#pragma once

#include "tuner/kernel/language.hpp"

#include <filesystem>
#include <map>

namespace crosstune::cli {

/// An argument, or a field of a struct.
struct DraftArgument {
    std::string name;
    /// For a struct, its name in the source or nothing.
    std::string type;
    bool is_struct = false;
    std::vector<DraftArgument> fields;
    bool is_array = false;
    /// A Fortran scalar that is written.
    bool is_single = false;
    /// As far as the source states them.
    std::vector<std::string> extents;
    /// Of a member such as `float w[3]`.
    std::int64_t count = 1;
    std::string role = "in";
    std::string memory;
};

struct Draft {
    Language language = Language::cpp;
    std::string name;
    std::vector<std::string> sources;
    std::vector<std::string> include_paths;
    std::string entry;
    std::string reference;
    std::vector<DraftArgument> arguments;
    /// Each with its values, as JSON.
    std::vector<std::pair<std::string, std::string>> parameters;
    /// How many axes a device kernel's launch has; 0 for any other entry.
    int axes = 0;
    /// The block along each, where Kernel Tuner's parameters cannot give it.
    std::vector<std::string> block;
    /// Further keys, with their values as JSON.
    std::vector<std::pair<std::string, std::string>> others;
    /// What the user must look at, beside the shapes and the values.
    std::vector<std::string> remarks;

    [[nodiscard]] bool has_parameter(const std::string& wanted) const;
    /// Does nothing if it is there.
    void add_parameter(const std::string& macro, const std::string& values);
};

/// Integers become the problem's sizes, and arrays of unknown shape get one from those.
std::string manifest_text(const Draft& draft);

/// A string, as JSON.
std::string json_string(const std::string& text);

/// Values to start from, going by a macro's name.
std::string usual_values(const std::string& macro);

/// Adds the macros that the text tests with `#if`, or defines under `#ifndef`, and leaves to
/// others.
void read_macros(const std::string& text, Draft& draft);

/// Adds the macros without which the last line that has one of the words is left out.
void read_enclosing_macros(const std::string& text, const std::vector<std::string>& words,
                           Draft& draft);

/// Each of these reads the draft's entry, or the only one there is, and throws InputError.
/// `text` has its own headers in place.
void read_c_family(const std::string& text, Draft& draft);
void read_fortran(const std::string& text, Draft& draft);
/// A CMakeLists.txt, a Makefile or a script.
void read_program(const std::filesystem::path& file, const std::string& text, Draft& draft);

/// The one that is asked for or, if none is, the only one. Takes note of its reference.
std::string choose_entry(std::vector<std::string> candidates, const std::vector<std::string>& all,
                         Draft& draft);

} // namespace crosstune::cli
