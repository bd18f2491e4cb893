#include "agent/languages/argument_assertions.hpp"

#include "agent/languages/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace crosstune::languages {
namespace {

/// A type's code is the size of a number, negative if it is floating, or else 0; and 100 more for
/// a pointer to it; bf16 has -3. It is C++11, since a kernel may ask for that.
constexpr std::string_view templates = R"(
template <class crosstune_T> struct crosstune_code { enum { crosstune_value = 0 }; };
template <class crosstune_T> struct crosstune_code<const crosstune_T> : crosstune_code<crosstune_T> {};
template <class crosstune_T> struct crosstune_code<crosstune_T*> {
    enum { crosstune_value = 100 + (int)crosstune_code<crosstune_T>::crosstune_value };
};
#define CROSSTUNE_CODE(type, sign) \
    template <> struct crosstune_code<type> { enum { crosstune_value = sign (int)sizeof(type) }; };
CROSSTUNE_CODE(float, -) CROSSTUNE_CODE(double, -)
CROSSTUNE_CODE(signed char, +) CROSSTUNE_CODE(short, +) CROSSTUNE_CODE(int, +)
CROSSTUNE_CODE(long, +) CROSSTUNE_CODE(long long, +) CROSSTUNE_CODE(unsigned char, +)
CROSSTUNE_CODE(unsigned short, +) CROSSTUNE_CODE(unsigned, +) CROSSTUNE_CODE(unsigned long, +)
CROSSTUNE_CODE(unsigned long long, +)
#ifdef __CUDA_FP16_TYPES_EXIST__
CROSSTUNE_CODE(__half, -)
#endif
#ifdef __CUDA_BF16_TYPES_EXIST__
CROSSTUNE_CODE(__nv_bfloat16, -1 -)
#endif
template <class crosstune_T, class = void> struct crosstune_size { enum { crosstune_value = 0 }; };
template <class crosstune_T> struct crosstune_size<crosstune_T, decltype((void)sizeof(crosstune_T))> {
    enum { crosstune_value = sizeof(crosstune_T) };
};
template <class crosstune_T> struct crosstune_element { enum { crosstune_value = 0 }; };
template <class crosstune_T> struct crosstune_element<crosstune_T*> {
    enum { crosstune_value = __is_class(crosstune_T) ? (int)crosstune_size<crosstune_T>::crosstune_value : 0 };
};
template <int crosstune_i, class crosstune_F> struct crosstune_at {
    enum { crosstune_value = 0, crosstune_count = -1, crosstune_bytes = 0, crosstune_pointee = 0 };
};
template <int crosstune_i, class crosstune_R, class crosstune_P, class... crosstune_Q>
struct crosstune_at<crosstune_i, crosstune_R (*)(crosstune_P, crosstune_Q...)> {
    enum {
        crosstune_value = crosstune_i == 0
            ? (int)crosstune_code<crosstune_P>::crosstune_value
            : (int)crosstune_at<crosstune_i - 1, void (*)(crosstune_Q...)>::crosstune_value,
        crosstune_bytes = crosstune_i == 0
            ? (int)crosstune_size<crosstune_P>::crosstune_value
            : (int)crosstune_at<crosstune_i - 1, void (*)(crosstune_Q...)>::crosstune_bytes,
        crosstune_pointee = crosstune_i == 0
            ? (int)crosstune_element<crosstune_P>::crosstune_value
            : (int)crosstune_at<crosstune_i - 1, void (*)(crosstune_Q...)>::crosstune_pointee,
        crosstune_count = 1 + sizeof...(crosstune_Q)
    };
};
#ifdef __cpp_noexcept_function_type
template <int crosstune_i, class crosstune_R, class... crosstune_Q>
struct crosstune_at<crosstune_i, crosstune_R (*)(crosstune_Q...) noexcept>
    : crosstune_at<crosstune_i, void (*)(crosstune_Q...)> {};
#endif
)";

/// Every type of number that a parameter can be seen to have.
std::vector<ElementType> element_types() {
    std::vector<ElementType> types;
    for (const ElementTraits& row : element_table) {
        if (!row.c_name.empty() || (is_small_float(row.type) && row.bytes == 2)) {
            types.push_back(row.type);
        }
    }
    return types;
}

std::int64_t code_of(const package::ParameterType& type) {
    const package::NumberType number = type.number.value_or(package::NumberType{});
    return (type.is_pointer ? 100 : 0) + (number.is_floating ? -number.bytes : number.bytes) -
           (number.is_bfloat ? 1 : 0);
}

/// What the parameter must measure, or for an array of structs its elements; 0 where that is free.
std::int64_t bytes_of(const package::Passed& argument, bool on_device) {
    const bool is_exact = argument.value && (on_device || package::is_passed_as_bytes(argument));
    return argument.struct_bytes.value_or(is_exact ? element_bytes(argument.type) : 0);
}

/// As a string literal. A T1 file's names can be any text.
std::string complaint(package::Passed argument, std::size_t position, const std::string& function) {
    argument.name = is_identifier(argument.name) ? argument.name : "";
    std::string text =
        fmt::format("in kernel.json the argument {}, does not fit parameter {} of {}",
                    package::describe(argument), position + 1, function);
    // Each compiler spoils some kind of quote.
    std::erase(text, '"');
    return '"' + text + '"';
}

} // namespace

std::string_view signature_templates() { return templates; }

std::string cpp_assertions(const std::string& function,
                           const std::vector<package::Passed>& arguments, bool on_device) {
    const auto at = [&](std::size_t i, const char* member) {
        return fmt::format("(int)crosstune_at<{}, decltype(&{})>::crosstune_{}", i, function,
                           member);
    };
    std::string code;
    if (on_device) {
        code = fmt::format("static_assert({0} == -1 || {0} == {1}, \"kernel.json gives {1} "
                           "arguments, and the kernel has another number of parameters\");\n",
                           at(0, "count"), arguments.size());
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        std::set<std::int64_t> unfit;
        for (const bool is_pointer : {false, true}) {
            for (const ElementType type : element_types()) {
                if (const package::ParameterType taken{is_pointer, package::number_type(type)};
                    !package::fits(arguments[i], taken, on_device)) {
                    unfit.insert(code_of(taken));
                }
            }
        }
        std::vector<std::string> tests{"true"};
        for (const std::int64_t one : unfit) {
            tests.push_back(fmt::format("{} != {}", at(i, "value"), one));
        }
        if (const std::int64_t bytes = bytes_of(arguments[i], on_device); bytes > 0) {
            tests.push_back(fmt::format("({0} == 0 || {0} == {1})",
                                        at(i, arguments[i].value ? "bytes" : "pointee"), bytes));
        }
        code += fmt::format("static_assert({},\n{});\n", join(tests, " && "),
                            complaint(arguments[i], i, function));
    }
    return code;
}

std::string c_assertions(const package::Package& package, const std::vector<std::string>& sources,
                         const std::string& function, const std::vector<package::Passed>& arguments,
                         bool on_device) {
    const std::vector<package::Signature> signatures =
        package::signatures_of(package, sources, function);
    if (signatures.size() != 1) {
        return "";
    }
    const std::vector<package::DeclaredParameter>& parameters = signatures.front().parameters;
    std::string code;
    for (std::size_t i = 0; i < std::min(parameters.size(), arguments.size()); ++i) {
        if (parameters[i].type_name.empty() || arguments[i].is_texture) {
            continue;
        }
        std::vector<std::string> tests{"1"};
        for (const ElementType type : element_types()) {
            if (!is_small_float(type) &&
                !package::fits(arguments[i],
                               {parameters[i].type.has_value(), package::number_type(type)},
                               on_device)) {
                // An OpenCL device may have no `double` to name.
                tests.push_back(fmt::format(
                    "{}!__builtin_types_compatible_p({}, {}){}",
                    type == ElementType::f64 && on_device ? "(\n#ifdef cl_khr_fp64\n" : "",
                    parameters[i].type_name, traits_of(type).c_name,
                    type == ElementType::f64 && on_device ? "&&\n#endif\n1)" : ""));
            }
        }
        if (arguments[i].struct_bytes) {
            tests.push_back(fmt::format("sizeof({}) == {}", parameters[i].type_name,
                                        *arguments[i].struct_bytes));
        }
        code += fmt::format("_Static_assert({},\n{});\n", join(tests, " && "),
                            complaint(arguments[i], i, function));
    }
    return code.empty() ? "" : "#if defined(__GNUC__) || defined(__clang__)\n" + code + "#endif\n";
}

} // namespace crosstune::languages
