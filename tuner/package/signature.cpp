#include "tuner/package/signature.hpp"

#include "tuner/kernel/source_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace crosstune::package {
namespace {

using Tokens = std::span<const std::string>;

constexpr std::array qualifiers{
    "const",      "volatile", "restrict",  "__restrict",       "__restrict__",
    "register",   "__global", "global",    "__local",          "local",
    "__constant", "constant", "__private", "__grid_constant__"};
constexpr std::array basic_words{"signed", "unsigned", "char",   "short", "int",
                                 "long",   "float",    "double", "void",  "_Complex"};

std::optional<NumberType> number_named(std::string word) {
    static const std::map<std::string, NumberType> numbers{{"float", {true, 4}},
                                                           {"double", {true, 8}},
                                                           {"bool", {false, 1}},
                                                           {"short", {false, 2}},
                                                           {"int", {false, 4}},
                                                           {"long", {false, 8}},
                                                           {"int8_t", {false, 1}},
                                                           {"int16_t", {false, 2}},
                                                           {"int32_t", {false, 4}},
                                                           {"int64_t", {false, 8}},
                                                           {"ptrdiff_t", {false, 8}},
                                                           {"size_t", {false, 8}},
                                                           {"uchar", {false, 1}},
                                                           {"_Bool", {false, 1}},
                                                           {"half", {true, 2}},
                                                           {"__half", {true, 2}},
                                                           {"_Float16", {true, 2}},
                                                           {"__nv_bfloat16", {true, 2, true}},
                                                           {"nv_bfloat16", {true, 2, true}}};
    if (!numbers.contains(word) && word.starts_with('u')) {
        word.erase(0, 1);
    }
    const auto found = numbers.find(word);
    return found == numbers.end() ? std::nullopt : std::optional(found->second);
}

/// Of words such as `unsigned long`. A plain `char` is how C points to any bytes.
std::optional<NumberType> number_of_words(const std::vector<std::string>& words, bool is_pointer) {
    if (contains(words, "void") || contains(words, "_Complex") ||
        (contains(words, "long") && contains(words, "double"))) {
        return std::nullopt;
    }
    if (contains(words, "char")) {
        return is_pointer && words.size() == 1 ? std::nullopt : std::optional(NumberType{false, 1});
    }
    for (const char* word : {"float", "double", "short", "long"}) {
        if (contains(words, word)) {
            return number_named(word);
        }
    }
    return number_named("int");
}

/// `float4` has the elements of `float`.
std::optional<NumberType> element_of_vector(const std::string& word) {
    const std::size_t digits = word.find_last_not_of("0123456789") + 1;
    return contains(std::array{"2", "3", "4", "8", "16"}, word.substr(digits))
               ? number_named(word.substr(0, digits))
               : std::nullopt;
}

bool is_basic(const std::string& word) { return contains(basic_words, word); }

/// `words` are those of the type alone.
void read_type(const std::vector<std::string>& words, bool is_pointer,
               DeclaredParameter& parameter) {
    std::optional<NumberType> number;
    parameter.type_text = join(words, " ");
    if (words.size() == 2 && (words[0] == "struct" || words[0] == "union" || words[0] == "enum")) {
        parameter.type_name = parameter.type_text;
    } else if (std::ranges::all_of(words, is_basic)) {
        parameter.type = {is_pointer, number_of_words(words, is_pointer)};
    } else if (words.size() == 1) {
        number = number_named(words[0]);
        number = !number && is_pointer ? element_of_vector(words[0]) : number;
        parameter.type_name = number ? "" : words[0];
    }
    if (!parameter.type && (number || is_pointer)) {
        parameter.type = {is_pointer, number};
    }
}

/// Nothing if it is not plainly one parameter.
std::optional<DeclaredParameter> read_parameter(Tokens tokens) {
    DeclaredParameter parameter{.text = join({tokens.begin(), tokens.end()}, " "),
                                .has_default = contains(tokens, "=")};
    std::vector<std::string> words;
    int stars = 0;
    bool has_extent = false;
    bool is_plain = true;
    for (std::size_t i = 0; i < tokens.size() && tokens[i] != "=" && !has_extent; ++i) {
        const std::string& token = tokens[i];
        const bool opens_pointer = i + 1 < tokens.size() && tokens[i + 1] == "*";
        if (token == "#" || token == "." || (token == "(" && !opens_pointer)) {
            return std::nullopt;
        }
        has_extent = token == "[";
        stars += token == "*" ? 1 : 0;
        if (token == "std" && i + 2 < tokens.size() && tokens[i + 1] == ":") {
            i += 2;
        } else if (token == ":" || token == "<") {
            is_plain = false;
        } else if (is_identifier(token) && !contains(qualifiers, token)) {
            words.push_back(token);
        }
    }
    if (words.size() > 1 && !is_basic(words.back())) {
        parameter.name = words.back();
        words.pop_back();
    } else if (words.empty() || (stars == 0 && !is_basic(words[0]))) {
        return std::nullopt;
    }
    if (is_plain) {
        read_type(words, stars > 0 || has_extent, parameter);
        parameter.is_pointer_to_pointer = stars > 1;
    }
    return parameter;
}

/// `tokens` start after the opening bracket, and are left after the closing one.
Signature read_list(Tokens& tokens) {
    Signature signature;
    std::size_t start = 0;
    std::size_t at = 0;
    for (int depth = 0, angles = 0; at < tokens.size() && depth >= 0; ++at) {
        const std::string& token = tokens[at];
        depth += token == "(" || token == "[" ? 1 : token == ")" || token == "]" ? -1 : 0;
        angles += depth > 0 ? 0 : token == "<" ? 1 : token == ">" ? -1 : 0;
        if (depth < 0 || (token == "," && depth == 0 && angles == 0)) {
            const Tokens item = tokens.subspan(start, at - start);
            start = at + 1;
            if (item.empty() || (item.size() == 1 && item[0] == "void")) {
                continue;
            }
            const auto parameter = contains(item, "#") ? std::nullopt : read_parameter(item);
            signature.is_whole = signature.is_whole && parameter;
            if (signature.is_whole) {
                signature.parameters.push_back(*parameter);
                // As in `int n MORE`, a further word may be a macro that brings others.
                signature.is_whole = parameter->type || !parameter->type_name.empty();
            }
        }
    }
    tokens = tokens.subspan(at);
    return signature;
}

} // namespace

NumberType number_type(ElementType type) {
    return {is_floating(type), element_bytes(type), type == ElementType::bf16};
}

std::vector<Signature> signatures_in(std::string_view source, const std::string& function,
                                     bool declarations) {
    const std::vector<std::string> tokens = tokens_of(source);
    std::vector<Signature> signatures;
    bool in_directive = false;
    for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
        in_directive = tokens[i] == "#" || (in_directive && tokens[i] != "\n");
        // With a macro such as `#define float double`, no word means what it says.
        if (tokens[i] == "define" && (is_basic(tokens[i + 1]) || tokens[i + 1] == function)) {
            return {Signature{.is_whole = false}};
        }
        if (tokens[i] != function || tokens[i + 1] != "(") {
            continue;
        }
        Tokens rest = Tokens(tokens).subspan(i + 2);
        Signature signature = read_list(rest);
        for (std::size_t at = i;
             at > 0 && !contains(std::array{";", "}", "{", "\n"}, tokens[at - 1]); --at) {
            signature.is_gpu_kernel = signature.is_gpu_kernel || tokens[at - 1] == "__global__";
        }
        const std::string next = rest.empty() ? "" : rest[0];
        const bool returns = i > 0 && tokens[i - 1] == "auto" && next == "-";
        if (declarations ? next == ";"
                         : next == "{" || next == "noexcept" || next == "#" || returns) {
            signatures.push_back(in_directive || next == "#" ? Signature{.is_whole = false}
                                                             : signature);
        }
    }
    return signatures;
}

std::vector<std::vector<DeclaredParameter>> structs_in(std::string_view source) {
    const std::vector<std::string> tokens = tokens_of(source);
    std::vector<std::vector<DeclaredParameter>> structs;
    for (std::size_t i = 2; i < tokens.size(); ++i) {
        if (tokens[i] != "{" || (tokens[i - 1] != "struct" && tokens[i - 2] != "struct")) {
            continue;
        }
        std::vector<DeclaredParameter>& members = structs.emplace_back();
        for (std::size_t start = i + 1, at = start;
             at < tokens.size() && tokens[at] != "}" && tokens[at] != "{"; ++at) {
            if (tokens[at] == ";" || tokens[at] == ",") {
                const Tokens item = Tokens(tokens).subspan(start, at - start);
                const bool follows =
                    tokens[start - 1] == "," && item.size() == 1 && !members.empty();
                members.push_back(follows ? members.back()
                                          : read_parameter(item).value_or(DeclaredParameter{}));
                members.back().name = follows ? item[0] : members.back().name;
                start = at + 1;
            }
        }
    }
    return structs;
}

bool fits(const Passed& argument, const ParameterType& parameter, bool on_device) {
    const NumberType given = number_type(argument.type);
    const auto& taken = parameter.number;
    // Programs often keep small floats in integers.
    const bool is_same =
        taken && (*taken == given || (taken->bytes == given.bytes && given.bytes <= 2 &&
                                      taken->is_floating != given.is_floating));
    if (argument.is_texture) {
        return true;
    }
    if (!argument.value) {
        // Any array may be taken as bytes.
        return parameter.is_pointer && (!taken || argument.is_scratch || argument.struct_bytes ||
                                        is_same || taken->bytes == 1);
    }
    if (is_passed_as_bytes(argument)) {
        return !parameter.is_pointer && (!taken || (is_same && !argument.struct_bytes));
    }
    const auto* integer = std::get_if<std::int64_t>(&*argument.value);
    if (parameter.is_pointer) {
        // A null pointer, for an array that the kernel can do without.
        return integer != nullptr && *integer == 0 && (given.bytes == 8 || !on_device);
    }
    if (!taken || is_same) {
        return true;
    }
    if (on_device || parameter.number->is_floating) {
        return !on_device;
    }
    const double beyond = std::ldexp(1, static_cast<int>(8 * parameter.number->bytes));
    return integer != nullptr && static_cast<double>(*integer) < beyond &&
           static_cast<double>(*integer) >= -beyond / 2;
}

std::string describe(const Passed& argument) {
    if (argument.struct_bytes) {
        return fmt::format(R"("{}", {} of {} bytes)", argument.name,
                           argument.value ? "a value" : "an array with elements",
                           *argument.struct_bytes);
    }
    return fmt::format(R"("{}", {}of type {})", argument.name, argument.value ? "a scalar " : "",
                       to_text(argument.type));
}

} // namespace crosstune::package
