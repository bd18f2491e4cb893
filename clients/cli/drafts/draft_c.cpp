// A draft from C, C++, CUDA, HIP, OpenCL or a portable kernel.
#include "clients/cli/drafts/c_declarations.hpp"
#include "system/processes/environment.hpp"
#include "system/scratch_folder.hpp"
#include "tuner/expression/expression.hpp"
#include "tuner/kernel/source_text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::cli {
namespace {

/// Returns whether it added any. They are GCC's words and Clang's.
bool add_undefined_in_conditions(const std::string& warnings, Draft& draft) {
    const std::size_t before = draft.parameters.size();
    for (const std::string& line : split(warnings, '\n')) {
        const std::size_t end = line.find(" is not defined, evaluates to 0");
        const std::size_t start = line.rfind(' ', end - 1) + 2;
        if (end != std::string::npos && line[start] != '_') {
            const std::string name = line.substr(start, end - 1 - start);
            draft.add_parameter(name, usual_values(name));
        }
    }
    return draft.parameters.size() > before;
}

/// With the first value of each parameter. An `#if` that divides by an undefined macro adds it.
std::string preprocessed(const std::string& text, Draft& draft) {
    std::optional<std::string> compiler;
    for (const char* name : {"c++", "g++", "clang++"}) {
        compiler = compiler ? compiler : find_program(name, own_environment());
    }
    if (!compiler) {
        throw Error("reading a source needs g++ or clang++ on the PATH, for its preprocessor");
    }
    const ScratchFolder folder(std::filesystem::temp_directory_path());
    Command command{.arguments = {*compiler, "-E", "-P", "-Wundef", "-fno-diagnostics-show-option",
                                  "-nostdinc", "-x",
                                  traits_of(draft.language).source == SourceKind::c ? "c" : "c++",
                                  "source", "-o", "preprocessed"},
                    .folder = folder.path()};
    const std::map<Language, std::vector<std::string>> built_in{
        {Language::cuda, {"-D__CUDACC__", "-D__NVCC__", "-D__CUDA_ARCH__=900", "-Dkernel_tuner=1"}},
        {Language::hip, {"-D__HIPCC__", "-D__HIP__", "-D__HIP_PLATFORM_AMD__", "-Dkernel_tuner=1"}},
        {Language::opencl,
         {"-D__OPENCL_VERSION__=120", "-U__cplusplus", "-Dcl_khr_fp64", "-Dkernel_tuner=1"}}};
    if (built_in.contains(draft.language)) {
        std::ranges::copy(built_in.at(draft.language), std::back_inserter(command.arguments));
    }
    for (const auto& [name, values] : draft.parameters) {
        std::string first = values.substr(1, values.find_first_of(",]") - 1);
        std::erase(first, '"');
        command.arguments.push_back("-D" + name + "=" + first);
    }
    command.environment["LC_ALL"] = "C";
    write_file(folder.path() / "source", text);
    if (const Finished finished = run_command(command, Seconds(60)); !finished.succeeded()) {
        if (add_undefined_in_conditions(finished.output, draft)) {
            return preprocessed(text, draft);
        }
        const std::size_t error = std::min(finished.output.find("error: "), finished.output.size());
        throw InputError(fmt::format("{}: it cannot be preprocessed: {}", join(draft.sources),
                                     split(finished.output.substr(error), '\n').front()));
    }
    return read_file(folder.path() / "preprocessed");
}

bool is_kernel_function(const CFunction& function) {
    return std::ranges::find_first_of(function.heading,
                                      CTokens{"__global__", "__kernel", "kernel"}) !=
           function.heading.end();
}

struct ArrayUse {
    bool is_read = false;
    bool is_written = false;
    /// The most indices in a call, as a view takes them.
    std::size_t rank = 0;
};

/// An array that is used whole, or whose element's address is taken, may be both read and written.
ArrayUse use_in(const CTokens& body, const std::string& name) {
    ArrayUse use;
    const auto at = [&](std::size_t i) { return i < body.size() ? body[i] : ""; };
    for (std::size_t i = 0; i < body.size(); ++i) {
        if (body[i] != name || at(i - 1) == "." || at(i + 2) == "extent") {
            continue;
        }
        std::size_t after = i + 1;
        if (at(after) == "(") {
            std::size_t indices = 1;
            for (std::size_t j = after + 1, end = closing_bracket(body, after); j < end; ++j) {
                indices += body[j] == "," ? 1 : 0;
                j = body[j] == "(" ? closing_bracket(body, j) : j;
            }
            use.rank = std::max(use.rank, indices);
        }
        while (at(after) == "[" || at(after) == "(" || (at(after) == "." && after > i + 1)) {
            after = at(after) == "." ? after + 2 : closing_bracket(body, after) + 1;
        }
        const bool is_result = at(i - 1) == "(" && (at(i - 2) == "assign" || at(i - 2) == "sum");
        const bool is_stored =
            is_result || (after > i + 1 && at(after) == "=" && at(after + 1) != "=");
        const bool is_updated =
            after == i + 1 || (at(i - 1) == "&" && at(i - 2) != "&") ||
            (contains(std::array{"+", "-", "*", "/", "|", "&", "^"}, at(after)) &&
             (at(after + 1) == "=" || (at(after + 1) == at(after) && at(after + 2) == ";")));
        use.is_read = use.is_read || !is_stored;
        use.is_written = use.is_written || is_stored || is_updated;
    }
    return use;
}

/// A type becomes `float`, and a value a parameter, unless the entry that was asked for gives them.
void read_template(const CFunction& function, CDeclarations& declarations, Draft& draft) {
    const std::size_t open = draft.entry.find('<');
    const std::vector<std::string> given =
        open == std::string::npos
            ? std::vector<std::string>{}
            : split(draft.entry.substr(open + 1, draft.entry.rfind('>') - open - 1), ',');
    std::vector<std::string> arguments;
    for (const CTokens& parameter : function.template_parameters) {
        const auto equals = std::ranges::find(parameter, "=");
        const std::string& name = equals == parameter.begin() ? parameter.back() : equals[-1];
        const std::string usual =
            equals == parameter.end() ? "" : join({equals + 1, parameter.end()}, " ");
        const std::string stated =
            arguments.size() < given.size() ? trim(given[arguments.size()]) : "";
        if (parameter[0] == "typename" || parameter[0] == "class") {
            const bool is_index = contains_any(lower_case(name), {"index", "idx", "int", "size"});
            declarations.define(name, tokens_of(arguments.emplace_back(!stated.empty()  ? stated
                                                                       : !usual.empty() ? usual
                                                                       : is_index       ? "int"
                                                                                  : "float")));
        } else if (arguments.emplace_back(stated.empty() ? name : stated) == name) {
            draft.add_parameter(name, contains(parameter, "bool") ? "[false, true]"
                                      : parse_integer(usual)      ? "[" + usual + "]"
                                                                  : usual_values(name));
        }
    }
    if (!arguments.empty() && is_device_language(draft.language)) {
        draft.entry = draft.entry.substr(0, open) + "<" + join(arguments) + ">";
    } else if (!arguments.empty() && draft.language != Language::portable) {
        draft.remarks.emplace_back(
            "a template cannot be the entry; call it from a function that is none");
    }
}

void read_parameters(const CFunction& function, const CDeclarations& declarations, Draft& draft) {
    const bool is_portable = draft.language == Language::portable;
    std::vector<std::string> unknown;
    for (std::size_t i = is_portable ? 1 : 0; i < function.parameters.size(); ++i) {
        const CTokens& declaration = function.parameters[i];
        const ArrayUse use = use_in(function.body, declaration.back());
        DraftArgument argument{.name = declaration.back(), .type = "f64"};
        if (is_portable && (use.rank > 0 || use.is_written) &&
            (contains(declaration, "auto") || !function.template_parameters.empty()) &&
            (use.rank > 0 || !use.is_read)) {
            argument.is_array = true;
            argument.role = "inout";
            argument.extents.resize(use.rank);
        } else if (!contains(declaration, "auto")) {
            argument = declarations.describe(declaration, unknown);
        }
        if (argument.name.empty() || contains(names_of(draft.arguments), argument.name)) {
            argument.name = fmt::format("argument_{}", i + 1);
        }
        if (const ArrayUse own = use_in(function.body, argument.name); argument.role == "inout") {
            argument.role = !own.is_written                     ? "in"
                            : own.is_read || argument.is_struct ? "inout"
                                                                : "out";
        }
        draft.arguments.push_back(std::move(argument));
    }
    // `assign` gives its result the rank of its loops, which the other arrays suggest.
    std::size_t rank = 1;
    for (const DraftArgument& argument : draft.arguments) {
        rank = std::max(rank, argument.extents.size());
    }
    for (DraftArgument& argument : draft.arguments) {
        if (is_portable && argument.is_array && argument.extents.empty()) {
            argument.extents.resize(rank);
        }
    }
    if (is_portable) {
        draft.remarks.emplace_back("a view has no type in the source, so each array is f64");
    }
    for (const std::string& type : unknown) {
        draft.remarks.push_back(
            fmt::format(R"(the type "{}" is not understood; mend its argument)", type));
    }
}

/// What `reqd_work_group_size` demands of the function, if parameters and numbers say it.
std::vector<std::string> required_block(const std::string& text, const std::string& function,
                                        const Draft& draft) {
    const CTokens tokens = tokens_of(text);
    std::string stated;
    for (std::size_t i = 0; i + 1 < tokens.size() && (tokens[i] != function || stated.empty());
         ++i) {
        if (tokens[i] == "reqd_work_group_size" && tokens[i + 1] == "(") {
            stated = join({&tokens[i + 1], &tokens[closing_bracket(tokens, i + 1)]}, " ").substr(1);
        } else if (tokens[i] == "{" || i + 2 == tokens.size()) {
            stated.clear();
        }
    }
    std::vector<std::string> sizes;
    try {
        for (const std::string& size : split(stated, ',')) {
            sizes.push_back(expression::Expression(join(split(trim(size), '/'), "//"),
                                                   {{}, keys_of(draft.parameters)}, "")
                                .text());
        }
    } catch (const InputError&) {
        return {};
    }
    return sizes;
}

/// By the highest axis that the kernel asks about.
void read_launch(const std::string& text, const CFunction& function, Draft& draft) {
    const std::string body = join(function.body, "");
    draft.axes = contains_any(body, {"Idx.z", "_id(2)"})   ? 3
                 : contains_any(body, {"Idx.y", "_id(1)"}) ? 2
                                                           : 1;
    draft.block = required_block(text, function.name, draft);
    // As macros, Kernel Tuner's names would break a source that has variables of those names.
    const std::string code = join(tokens_of(text), " ");
    const bool are_taken = contains_any(
        code, {"int block_size_", "size_t block_size_", "int grid_size_", "size_t grid_size_"});
    const int open_axes = draft.block.empty() ? draft.axes : 0;
    for (int axis = 0; axis < open_axes; ++axis) {
        const std::string name =
            fmt::format("{}_{}", are_taken ? "threads_along" : "block_size", "xyz"[axis]);
        draft.add_parameter(name, draft.axes == 1
                                      ? "[64, 128, 256]"
                                      : std::array{"[16, 32]", "[4, 8]", "[1, 2]"}.at(axis));
        if (are_taken) {
            draft.block.push_back(name);
        }
    }
}

} // namespace

void read_c_family(const std::string& text, Draft& draft) {
    read_macros(text, draft);
    CDeclarations declarations(preprocessed(text, draft), draft.language == Language::opencl);
    const std::string asked = trim(split(draft.entry.substr(0, draft.entry.find('<')), ':').back());
    const auto is_wanted = [&](const CFunction& one) {
        return asked.empty() ? is_kernel_function(one) : split(one.name, ':').back() == asked;
    };
    if (std::ranges::none_of(declarations.functions(), is_wanted)) {
        read_enclosing_macros(
            text, asked.empty() ? CTokens{"__global__", "__kernel"} : CTokens{asked}, draft);
        declarations = {preprocessed(text, draft), draft.language == Language::opencl};
    }
    const std::vector<CFunction>& functions = declarations.functions();
    std::vector<std::string> candidates;
    for (const CFunction& function : functions) {
        const bool is_candidate =
            is_device_language(draft.language) ? is_kernel_function(function)
            : draft.language == Language::portable
                ? !function.parameters.empty() &&
                      mentions(lower_case(function.parameters[0].back()), "queue")
                : !contains(function.heading, "static") && !contains(function.heading, "inline") &&
                      function.name != "main";
        if (is_candidate && !contains(candidates, function.name)) {
            candidates.push_back(function.name);
        }
    }
    const std::string entry = choose_entry(candidates, names_of(functions), draft);
    const CFunction& function = *std::ranges::find(functions, entry, &CFunction::name);
    if (is_device_language(draft.language) && !draft.reference.empty() &&
        !(is_kernel_function(function) && contains(candidates, draft.reference))) {
        draft.reference.clear();
    }
    if (draft.language == Language::opencl && !is_kernel_function(function)) {
        throw InputError(fmt::format("--entry: {} is no __kernel function ({})", entry,
                                     suggest("", candidates, "kernels")));
    }
    read_template(function, declarations, draft);
    read_parameters(function, declarations, draft);
    if (is_device_language(draft.language) && is_kernel_function(function)) {
        read_launch(text, function, draft);
    }
}

} // namespace crosstune::cli
