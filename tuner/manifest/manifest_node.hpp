// A place in a kernel.json, which knows its own path for messages. For source files only.
#pragma once

#include "schema/json/json.hpp"
#include "tuner/kernel/kernel.hpp"
#include "tuner/kernel/value_type.hpp"

namespace crosstune::manifest {

class ManifestNode {
public:
    using Members = std::vector<std::pair<std::string, ManifestNode>>;

    ManifestNode(const Json& json, std::string origin, std::string path = "")
        : json_(&json), origin_(std::move(origin)), path_(std::move(path)) {}

    [[nodiscard]] const Json& json() const { return *json_; }
    [[nodiscard]] std::string place() const {
        return path_.empty() ? origin_ : origin_ + ": " + path_;
    }
    [[noreturn]] void fail(const std::string& cause) const;

    void allow_only(const std::vector<std::string>& keys) const;
    [[nodiscard]] std::optional<ManifestNode> find(const std::string& key) const;
    /// As `find`, but null counts as absent: T1 files write it for what they leave out.
    [[nodiscard]] std::optional<ManifestNode> given(const std::string& key) const;
    [[nodiscard]] ManifestNode at(const std::string& key) const;
    [[nodiscard]] Members members() const;
    /// Absent means empty.
    [[nodiscard]] Members members_at(const std::string& key) const;
    /// A list's items; anything else counts as a list of itself.
    [[nodiscard]] std::vector<ManifestNode> items() const;

    [[nodiscard]] std::string text() const;
    [[nodiscard]] std::string identifier() const;
    /// Absent means empty.
    [[nodiscard]] std::vector<std::string> texts_at(const std::string& key) const;
    [[nodiscard]] bool flag() const;
    [[nodiscard]] double number() const;
    [[nodiscard]] Value value() const;
    /// A string is parsed, and a number stands for itself.
    [[nodiscard]] expression::Expression expression(const expression::Scope& scope) const;

    template <class Enum>
    [[nodiscard]] Enum choice() const {
        const std::string name = text();
        return guard([&] { return parse_enum<Enum>(name); });
    }

    /// Runs `action`, and gives this place to any InputError from it.
    template <class Action>
    auto guard(Action action) const -> decltype(action()) {
        try {
            return action();
        } catch (const InputError& error) {
            fail(error.what());
        }
    }

private:
    void require(bool holds, const char* kind) const;
    [[nodiscard]] ManifestNode child(const Json& json, const std::string& key) const;

    const Json* json_;
    std::string origin_;
    std::string path_;
};

/// Throws InputError, naming `origin`.
Json parse_document(std::string_view text, const std::string& origin);

/// The manifest as it reads on one back end: with that entry of `backends` merged in, and without
/// the portable library's settings that mean nothing there.
Json manifest_on(const ManifestNode& root, Backend backend);

std::string read_kernel_name(const ManifestNode& node);
/// A host function's name; in Fortran it may be `module::procedure`.
std::string read_function(const ManifestNode& node, const Kernel& kernel);

Fill random_fill(ElementType type);
Fill read_fill(const ManifestNode& node, ElementType type, const Kernel& kernel);
/// Reads an array's `memory` and `sampler`, after its type, shape and role.
void read_memory(const ManifestNode& node, const Kernel& kernel, Argument& array);
/// Fails at the node unless a device has such textures.
void check_texture(const ManifestNode& node, const Argument& array);
/// Integers are exact.
void set_usual_tolerances(Argument& array);
/// Reads `rtol` and `atol`, as far as they are given.
void read_tolerances(const ManifestNode& node, double& rtol, double& atol);

/// Reads `arguments` and `verify`.
void read_arguments(const ManifestNode& root, Kernel& kernel);
void read_verification(const ManifestNode& root, Kernel& kernel);
/// Makes the last argument, which is at `position`, vectors of these values, passed by value.
void add_lanes(std::vector<Argument>& list, std::size_t position, const ValueType& type,
               const Footprint& room, const std::vector<expression::Expression>& values);

/// `values` is a list, or an expression that gives one.
Parameter read_parameter(const std::string& name, const ManifestNode& values, const Kernel& kernel);
/// Reads `parameters`, `default` and `constraints`, after the arguments.
void read_space(const ManifestNode& root, Kernel& kernel, Backend backend = host_backend);

/// Adds the back end's settings that the manifest does not list.
void add_portable_parameters(const ManifestNode& root, Backend backend, Kernel& kernel);

} // namespace crosstune::manifest
