// A parsed kernel.json. docs/kernel-json.md describes each key.
#pragma once

#include "schema/measurement.hpp"
#include "schema/platform.hpp"
#include "schema/reports/efficiency.hpp"
#include "tuner/expression/expression.hpp"
#include "tuner/kernel/element_type.hpp"
#include "tuner/kernel/language.hpp"

#include <set>

namespace crosstune::inline kernel {

enum class Role : std::uint8_t { in, out, inout, scratch };
inline std::vector<std::string> names_of_values(Role /*tag*/) {
    return {"in", "out", "inout", "scratch"};
}
inline bool is_input(Role role) { return role == Role::in || role == Role::inout; }
inline bool is_output(Role role) { return role == Role::out || role == Role::inout; }

/// Where a device keeps an array. A `local` one is OpenCL's memory for one work-group.
enum class Memory : std::uint8_t { global, constant, local, texture };
inline std::vector<std::string> names_of_values(Memory /*tag*/) {
    return {"global", "constant", "local", "texture"};
}

/// How CUDA and HIP read a texture. The enumerations have their numbers.
struct Sampler {
    enum class Filter : std::uint8_t { point, linear };
    enum class Address : std::uint8_t { wrap, clamp, mirror, border };
    Filter filter = Filter::point;
    Address address = Address::clamp;
    bool normalized_coordinates = false;
    /// Integers are read as floats from 0, or -1, to 1.
    bool normalized_values = false;
};
inline std::vector<std::string> names_of_values(Sampler::Filter /*tag*/) {
    return {"point", "linear"};
}
inline std::vector<std::string> names_of_values(Sampler::Address /*tag*/) {
    return {"wrap", "clamp", "mirror", "border"};
}

enum class CacheState : std::uint8_t { warm, flushed };
inline std::vector<std::string> names_of_values(CacheState /*tag*/) { return {"warm", "flushed"}; }

/// Where the right answer comes from. With `none`, only the guard zones are checked.
enum class Answer : std::uint8_t { reference, files, default_settings, none };
inline std::vector<std::string> names_of_values(Answer /*tag*/) {
    return {"reference", "files", "default", "none"};
}

/// Whose arrays a Python function takes.
enum class ArrayLibrary : std::uint8_t { numpy, torch, cupy, jax };
inline std::vector<std::string> names_of_values(ArrayLibrary /*tag*/) {
    return {"numpy", "torch", "cupy", "jax"};
}

/// The file or the formula if there is one; else seeded random values in [low, high), or `low` if
/// they are equal.
struct Fill {
    double low = 0;
    double high = 0;
    /// NumPy's format if it ends in `.npy`, and otherwise the bare elements.
    std::string file;
    /// Of the problem's sizes and then `i`, the element's row-major position.
    std::optional<expression::Expression> formula;
    /// Of the problem's sizes, in place of `low` and `high`. See `bind_fill`.
    std::vector<expression::Expression> bounds;
};

/// A struct, or a vector or complex number that is passed by value. Each of its fields is an
/// argument of its own, later in the list. The struct itself has the type u8: as a scalar its value
/// is unused, and as an array its last extent is `bytes`.
struct Record {
    std::int64_t bytes = 0;
    std::int64_t alignment = 1;
    /// As the source names it, if the manifest says.
    std::string type_name;
};

/// Where a field lies. One that has a shape is a pointer, unless it is interleaved.
struct FieldPlace {
    /// The position of the struct among the arguments.
    std::size_t owner = 0;
    std::int64_t offset = 0;
    /// The struct is an array, and this field an array of its shape.
    bool is_interleaved = false;
};

struct Argument {
    std::string name;
    ElementType type = ElementType::f64;
    /// Above 1 for an array of vectors or complex numbers, whose last extent it is.
    std::int64_t lanes = 1;
    bool is_complex = false;
    /// Its shape was given as `[]`: an array of one element, which Fortran takes as a scalar.
    bool is_single = false;
    std::optional<Record> record;
    std::optional<FieldPlace> field;
    /// Set for a scalar, which has nothing below. It and the shape may use the parameters.
    std::optional<expression::Expression> value;
    std::vector<expression::Expression> shape;
    Role role = Role::in;
    Fill fill;
    /// The parameter that gives this array's layout, or a fixed layout.
    std::string layout = "row";
    Memory memory = Memory::global;
    std::optional<Sampler> sampler;
    /// The right result, where the answer is `files`.
    std::optional<Fill> expected;
    double rtol = 0;
    double atol = 0;
    /// A tolerance that is not stated is that for values near 1, and is fitted to the data.
    bool states_rtol = true;
    bool states_atol = true;
    /// A T1 file calls it `WriteOnly` and gives it a fill, so its role is `inout`.
    bool is_filled_output = false;
};

inline bool is_interleaved(const Argument& argument) {
    return argument.field && argument.field->is_interleaved;
}
inline bool is_struct_array(const Argument& argument) { return argument.record && !argument.value; }
/// Whether a call finds data in it. An array of structs that is no input holds its fields' poison.
inline bool starts_filled(const Argument& array) {
    return is_input(array.role) || is_struct_array(array);
}

struct Parameter {
    std::string name;
    std::vector<Value> values;
    /// The value in `default`, if the manifest gives one; else what the library or the list
    /// suggests.
    Value preferred;
    /// False where the portable library applies the setting itself.
    bool is_macro = true;
    /// False if nothing in the kernel's files, flags or launches names it. Settings then leave it
    /// out. See `mark_unused`.
    bool is_used = true;
    /// Values that the kernel once listed, and that the asker's kernel.json does not.
    std::set<Value> ruled_out;
};

/// What a sweep optimises.
struct Objective {
    enum class Kind : std::uint8_t { time, energy, expression };
    Kind kind = Kind::time;
    std::string name = "time";
    /// Of the problem's sizes, the parameters and then `time_ns`.
    std::optional<expression::Expression> value;
    bool higher_is_better = false;
};

struct DeviceProgram;
struct CommandLines;

struct Kernel {
    /// What messages call the manifest.
    std::string origin;
    std::string name;
    /// Kernels of one application are compared as its implementations. By default, the name.
    std::string application;
    /// Set if its best rate on its default problem is a roof of the device.
    std::optional<Roof> roof;
    Language language = Language::cpp;
    std::string entry;
    std::string init;

    /// Relative paths start at the manifest's folder and travel with the kernel.
    /// Absolute ones are looked for on each node.
    std::vector<std::string> sources;
    std::vector<std::string> extra_files;
    std::vector<std::string> include_paths;
    std::vector<std::string> library_paths;
    std::vector<std::string> libraries;
    std::vector<std::string> flags;

    Problem problem;
    bool problem_macros = false;
    std::vector<Argument> arguments;
    ArrayLibrary array_library = ArrayLibrary::numpy;
    std::vector<Parameter> parameters;
    std::vector<expression::Expression> constraints;
    /// As the manifest gives it: perhaps only some parameters. See `default_settings`.
    Settings stated_default;

    Answer answer = Answer::default_settings;
    std::string reference;
    std::string reference_source;
    /// A host function that judges results in place of the tolerances.
    std::string check;
    std::string check_source;

    /// Set for `cuda`, `hip` and `opencl`.
    std::shared_ptr<const DeviceProgram> device;
    /// Set for `command` and `application`.
    std::shared_ptr<const CommandLines> command;
    /// A hash of a region's code, or of the programs of an application that is not built.
    std::string code;
    /// The kernel as it is on other back ends. See `kernel_on`.
    std::map<Backend, std::shared_ptr<const Kernel>> by_backend;

    Objective objective;

    std::optional<expression::Expression> work_bytes;
    std::optional<expression::Expression> work_flops;
    CacheState cache = CacheState::warm;
    /// How many samples even a slow variant gets in the search.
    int least_samples = 1;
    double timeout_s = 30;
    double compile_timeout_s = 120;
};

inline bool is_application(const Kernel& kernel) {
    return kernel.language == Language::application;
}
inline bool is_region(const Kernel& kernel) { return kernel.language == Language::region; }
/// The application's name, with which each of its regions' names starts.
inline std::string region_prefix(const std::string& application) { return application + ":"; }

/// An application's one parameter: whether its regions are launched as they were tuned.
inline Settings application_settings(bool is_tuned) {
    return {{"launches", std::string(is_tuned ? "tuned" : "default")}};
}

inline bool is_portable(const Kernel& kernel) {
    return traits_of(kernel.language).entry == EntryKind::queue_function;
}
inline bool is_python(const Kernel& kernel) { return kernel.language == Language::python; }
/// Whether some of its code gives the right answer.
inline bool computes_answer(const Kernel& kernel) {
    return kernel.answer == Answer::reference || kernel.answer == Answer::default_settings;
}
inline bool is_checked(const Kernel& kernel, const Argument& array) {
    return is_output(array.role) && (computes_answer(kernel) || array.expected);
}
inline bool is_fortran(const Kernel& kernel) {
    return traits_of(kernel.language).source == SourceKind::fortran;
}
/// OpenCL takes local and constant memory as arguments, where CUDA declares them in the source.
inline bool has_memory_arguments(const Kernel& kernel) {
    return traits_of(kernel.language).dialect == Dialect::opencl;
}

/// The kernel with the source, flags and space that it has on a back end.
const Kernel& kernel_on(const Kernel& kernel, Backend backend);

/// Null if there is none.
const Parameter* find_parameter(const Kernel& kernel, std::string_view name);

/// The value in the list that `wanted` spells. Throws InputError if there is none.
Value listed_value(const Parameter& parameter, const Value& wanted);

/// `only` with each value as the kernel lists it. Throws InputError.
Settings resolve_only(const Kernel& kernel, const Settings& only);

} // namespace crosstune::inline kernel
