// The Python interpreter inside a worker. It is loaded at run time, and only for a kernel that has
// Python code, so crosstune is built without it and takes any release.
#pragma once

#include "agent/platform/local_platform.hpp"
#include "schema/measurement.hpp"

#include <functional>

namespace crosstune::backends {

inline constexpr const char* python_version_variable = "CROSSTUNE_PYTHON_VERSION";

/// In the agent: the variables with which a worker holds the platform's Python, which is
/// CROSSTUNE_PYTHON or else `python3`. `is_entry` says that the code to time is Python's. Throws
/// Error, and Interrupted.
Environment python_environment(const platform::LocalPlatform& local, bool is_entry,
                               const std::stop_token& stop);

struct PythonArgument {
    std::string name;
    std::string type;
    bool is_complex = false;
    /// A scalar's bytes, in hexadecimal.
    std::string value;
    /// Empty for a scalar.
    std::vector<std::int64_t> shape;
    std::int64_t address = 0;
    bool is_column_major = false;
    bool is_output = false;
};

struct PythonRequest {
    /// The function is in one of them.
    std::vector<std::string> files;
    std::string function;
    std::vector<PythonArgument> arguments;
    Settings settings;
    /// The library whose arrays the function gets.
    std::string arrays = "numpy";
    /// The back end in whose memory the arrays are. Empty for the host's.
    std::string device;
};

/// A function with its arguments. An exception in it is thrown as VariantFault.
class PythonFunction {
public:
    /// Throws Error if the function cannot be loaded.
    explicit PythonFunction(const PythonRequest& request);

    /// Calls it this many times.
    using Run = std::function<void(int times)>;
    /// `work` makes the calls. Converting arguments comes before it, and storing what the function
    /// returned after it.
    void with_calls(const std::function<void(const Run&)>& work) const;
    /// Calls it as a check, with its first argument's name before its arguments.
    [[nodiscard]] bool passes() const;

private:
    /// The interpreter holds one function at a time.
    void make_current() const;

    std::string name_;
    std::string request_;
};

} // namespace crosstune::backends
