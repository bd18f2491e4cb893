#include "clients/cli/drafts/c_declarations.hpp"

#include "tuner/expression/expression.hpp"
#include "tuner/kernel/source_text.hpp"
#include "tuner/kernel/value_type.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace crosstune::cli {
namespace {

constexpr int deepest_type = 24;

CTokens slice(const CTokens& tokens, std::size_t begin, std::size_t end) {
    return {tokens.data() + std::min(begin, end), tokens.data() + end};
}

bool opens(const std::string& token) { return token == "(" || token == "[" || token == "{"; }

/// At the separators that no bracket encloses.
std::vector<CTokens> split_at(const CTokens& tokens, const std::string& separator) {
    std::vector<CTokens> parts;
    for (std::size_t start = 0, i = 0; i <= tokens.size(); ++i) {
        if (i == tokens.size() || tokens[i] == separator) {
            parts.push_back(slice(tokens, std::exchange(start, i + 1), i));
        } else if (opens(tokens[i]) || (tokens[i] == "<" && separator == ",")) {
            i = closing_bracket(tokens, i);
        }
    }
    std::erase_if(parts,
                  [](const CTokens& part) { return part.empty() || part == CTokens{"void"}; });
    return parts;
}

/// Without directives, attributes, and words that say nothing of a type's bytes.
CTokens significant_tokens(const std::string& text) {
    const CTokens all = tokens_of(text);
    CTokens kept;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (all[i] == "#") {
            i = std::find(all.begin() + static_cast<std::ptrdiff_t>(i), all.end(), "\n") -
                all.begin();
        } else if (contains(std::array{"__attribute__", "__launch_bounds__", "__align__", "alignas",
                                       "__cluster_dims__", "__maxnreg__", "_Pragma", "__declspec"},
                            all[i]) &&
                   i + 1 < all.size()) {
            i = closing_bracket(all, i + 1);
        } else if (all[i] == "[" && i + 1 < all.size() && all[i + 1] == "[") {
            i = closing_bracket(all, i);
        } else if (!contains(std::array{"restrict", "__restrict", "__restrict__", "volatile",
                                        "register", "__grid_constant__", "__private",
                                        "__extension__"},
                             all[i])) {
            kept.push_back(all[i]);
        }
    }
    return kept;
}

/// Empty if it is no number or vector that the languages or their libraries name.
std::string known_type(const CTokens& words, const CTokens& arguments) {
    static const std::map<std::string, std::string> names{{"bool", "bool"},
                                                          {"_Bool", "bool"},
                                                          {"size_t", "u64"},
                                                          {"ptrdiff_t", "i64"},
                                                          {"ssize_t", "i64"},
                                                          {"uintptr_t", "u64"},
                                                          {"intptr_t", "i64"},
                                                          {"index", "i64"},
                                                          {"uchar", "u8"},
                                                          {"ushort", "u16"},
                                                          {"uint", "u32"},
                                                          {"ulong", "u64"},
                                                          {"half", "f16"},
                                                          {"__half", "f16"},
                                                          {"_Float16", "f16"},
                                                          {"f16", "f16"},
                                                          {"bf16", "bf16"},
                                                          {"__half2", "half2"},
                                                          {"__nv_bfloat16", "bf16"},
                                                          {"nv_bfloat16", "bf16"},
                                                          {"hip_bfloat16", "bf16"},
                                                          {"__hip_bfloat16", "bf16"},
                                                          {"__nv_bfloat162", "bf16x2"},
                                                          {"__nv_fp8_e4m3", "fp8"},
                                                          {"__nv_fp8_e5m2", "fp8_e5m2"},
                                                          {"dim3", "uint3"},
                                                          {"cuComplex", "complex64"},
                                                          {"cuFloatComplex", "complex64"},
                                                          {"cufftComplex", "complex64"},
                                                          {"hipFloatComplex", "complex64"},
                                                          {"hipComplex", "complex64"},
                                                          {"cuDoubleComplex", "complex128"},
                                                          {"cufftDoubleComplex", "complex128"},
                                                          {"hipDoubleComplex", "complex128"},
                                                          {"void", "u8"}};
    const std::string& last = words.back();
    if (contains(words, "_Complex") || contains(words, "complex")) {
        return contains(words, "float") || contains(arguments, "float") ? "complex64"
                                                                        : "complex128";
    }
    for (const auto& [word, bits] : {std::pair{"float", "32"},
                                     {"double", "64"},
                                     {"char", "8"},
                                     {"short", "16"},
                                     {"long", "64"},
                                     {"int", "32"},
                                     {"unsigned", "32"},
                                     {"signed", "32"}}) {
        if (contains(words, word)) {
            const bool is_real = word[0] == 'f' || word[0] == 'd';
            return (is_real ? "f" : contains(words, "unsigned") ? "u" : "i") + std::string(bits);
        }
    }
    for (const ElementTraits& row : element_table) {
        const std::string stem = row.name[0] == 'u' ? "uint" : "int";
        if (contains(std::string_view("iu"), row.name[0]) &&
            last == fmt::format("{}{}_t", stem, 8 * row.bytes)) {
            return std::string(row.name);
        }
    }
    // OpenCL's longer vectors.
    for (const char* lanes : {"8", "16"}) {
        const std::string stem = last.substr(0, last.rfind(lanes));
        if (const auto pair = find_value_type(stem + "2"); pair && last == stem + lanes) {
            return to_text(pair->element) + "x" + lanes;
        }
    }
    const auto vector = find_value_type(last);
    return names.contains(last) ? names.at(last) : vector && vector->lanes > 1 ? last : "";
}

/// As a number if it is constant, or else as the source has it.
std::string extent_text(CTokens tokens) {
    std::erase_if(tokens,
                  [](const std::string& word) { return word == "static" || word == "const"; });
    std::string text = join(tokens, " ");
    try {
        return std::to_string(expression::Expression(text, {}, "").integer({}));
    } catch (const InputError&) {
        return text;
    }
}

/// One declaration, taken apart.
struct Declarator {
    CTokens words;
    CTokens template_arguments;
    std::string name;
    std::vector<std::string> extents;
    int stars = 0;
    bool is_const = false;
    std::string memory;
};

Declarator declarator_of(const CTokens& tokens, bool is_opencl) {
    Declarator parts;
    for (std::size_t i = 0; i < tokens.size() && tokens[i] != "=" && tokens[i] != "{"; ++i) {
        const std::string& token = tokens[i];
        const std::string word = token.starts_with("__") ? token.substr(2) : token;
        if (token == "[" || token == "<") {
            const std::size_t end = closing_bracket(tokens, i);
            const CTokens inside = slice(tokens, std::exchange(i, end) + 1, end);
            if (token == "[") {
                parts.extents.push_back(extent_text(inside));
            } else {
                parts.template_arguments = inside;
            }
        } else if (token == "*") {
            ++parts.stars;
        } else if (token == "const") {
            parts.is_const = parts.is_const || parts.stars == 0;
        } else if (is_opencl &&
                   contains(std::array{"global", "local", "constant", "read_only", "write_only"},
                            word)) {
            parts.memory = word == "local" || word == "constant" ? word : "";
        } else if (token == ":" && i > 0 && tokens[i - 1] == ":" && !parts.words.empty()) {
            parts.words.pop_back(); // A namespace.
        } else if (is_identifier(token) && !contains(std::array{"struct", "class", "enum",
                                                                "typename", "typedef", "mutable"},
                                                     token)) {
            parts.words.push_back(token);
        }
    }
    if (parts.words.size() > 1 &&
        !contains(std::array{"int", "long", "short", "char", "double", "float", "_Complex"},
                  parts.words.back())) {
        parts.name = parts.words.back();
        parts.words.pop_back();
    }
    return parts;
}

} // namespace

std::size_t closing_bracket(const CTokens& tokens, std::size_t open) {
    const std::string& opening = tokens[open];
    const char* closing = opening == "(" ? ")" : opening == "[" ? "]" : opening == "{" ? "}" : ">";
    int depth = 0;
    for (std::size_t i = open; i < tokens.size(); ++i) {
        depth += tokens[i] == opening ? 1 : tokens[i] == closing ? -1 : 0;
        if (depth == 0) {
            return i;
        }
    }
    return tokens.size() - 1;
}

CDeclarations::CDeclarations(const std::string& preprocessed, bool is_opencl)
    : is_opencl_(is_opencl) {
    const CTokens tokens = significant_tokens(preprocessed);
    read_scope(tokens, 0, tokens.size(), "");
}

void CDeclarations::define(const std::string& name, const CTokens& type) {
    (aliases_[name] = type).push_back(name);
}

void CDeclarations::read_scope(const CTokens& tokens, std::size_t begin, std::size_t end,
                               const std::string& prefix) {
    for (std::size_t start = begin, i = begin; i < end; ++i) {
        if (tokens[i] == ";") {
            read_statement(slice(tokens, std::exchange(start, i + 1), i), prefix);
            continue;
        }
        if (!opens(tokens[i])) {
            continue;
        }
        const std::size_t close = std::min(closing_bracket(tokens, i), end - 1);
        const CTokens head = tokens[i] == "{" ? slice(tokens, start, i) : CTokens{};
        if (const auto word = std::ranges::find(head, "namespace"); word != head.end()) {
            const std::string name = join({word + 1, head.end()}, "");
            read_scope(tokens, i + 1, close, name.empty() ? prefix : prefix + name + "::");
            start = close + 1;
        } else if (!head.empty() && head.back() == "\"C\"") {
            read_scope(tokens, i + 1, close, prefix);
            start = close + 1;
        } else if (contains(head, "(")) {
            read_function(slice(tokens, start, close), i - start, prefix);
            start = close + 1;
        }
        i = close;
    }
}

CTokens CDeclarations::body_of(const Struct& whole, const CTokens& arguments) {
    const std::vector<CTokens> given = split_at(arguments, ",");
    std::map<std::string, CTokens> replacements;
    for (std::size_t i = 0; i < whole.template_parameters.size(); ++i) {
        const std::vector<CTokens> sides = split_at(whole.template_parameters[i], "=");
        if (!sides.empty()) {
            replacements[sides.front().back()] = i < given.size() ? given[i] : sides.back();
        }
    }
    CTokens body;
    for (const std::string& token : whole.body) {
        std::ranges::copy(replacements.contains(token) ? replacements.at(token) : CTokens{token},
                          std::back_inserter(body));
    }
    return body;
}

void CDeclarations::read_statement(CTokens tokens, const std::string& prefix) {
    std::vector<CTokens> template_parameters;
    if (tokens.size() > 2 && tokens[0] == "template") {
        const std::size_t close = closing_bracket(tokens, 1);
        template_parameters = split_at(slice(tokens, 2, close), ",");
        tokens = slice(tokens, close + 1, tokens.size());
    }
    if (tokens.size() > 3 && tokens[0] == "using" && tokens[2] == "=") {
        define(tokens[1], slice(tokens, 3, tokens.size()));
        return;
    }
    CTokens declaration = tokens;
    if (const std::size_t open = std::ranges::find(tokens, "{") - tokens.begin();
        open < tokens.size()) {
        const CTokens head = slice(tokens, 0, open);
        const auto keyword = std::ranges::find_first_of(head, CTokens{"enum", "struct", "class"});
        if (keyword == head.end() || contains(head, "=")) {
            return;
        }
        const auto named = keyword + (keyword + 1 != head.end() && keyword[1] == "class" ? 2 : 1);
        const std::string tag =
            named != head.end() ? *named : fmt::format("{}_{}", *keyword, aliases_.size());
        const std::size_t close = closing_bracket(tokens, open);
        const auto colon = std::ranges::find(head, ":");
        if (*keyword == "enum") {
            define(tag, colon == head.end() ? CTokens{"int"} : CTokens{colon + 1, head.end()});
        } else {
            CTokens body(colon, head.end());
            if (!body.empty()) {
                body.insert(body.end(), {"base", ";"});
            }
            std::ranges::copy(slice(tokens, open + 1, close), std::back_inserter(body));
            structs_.try_emplace(tag, Struct{template_parameters, body});
        }
        declaration = slice(tokens, close + 1, tokens.size());
        declaration.insert(declaration.begin(), {head[0], tag});
    }
    if (!declaration.empty() && declaration[0] == "typedef") {
        const CTokens first = split_at(declaration, ",").front();
        const Declarator parts = declarator_of(first, is_opencl_);
        if (!parts.name.empty() && (parts.words != CTokens{parts.name})) {
            aliases_[parts.name] = aliases_[prefix + parts.name] = first;
        }
    }
}

void CDeclarations::read_function(const CTokens& tokens, std::size_t body,
                                  const std::string& prefix) {
    CFunction function{.body = slice(tokens, body + 1, tokens.size())};
    std::size_t open = 0;
    for (std::size_t i = 0; i < body; ++i) {
        if (tokens[i] == "template" && tokens[i + 1] == "<") {
            const std::size_t close = closing_bracket(tokens, i + 1);
            function.template_parameters = split_at(slice(tokens, i + 2, close), ",");
            i = close;
        } else if (tokens[i] == "(") {
            open = std::exchange(i, closing_bracket(tokens, i));
        }
    }
    if (open < 2 || !is_identifier(tokens[open - 1]) || tokens[open - 2] == ":") {
        return;
    }
    function.name = prefix + tokens[open - 1];
    function.heading = slice(tokens, 0, open - 1);
    function.parameters = split_at(slice(tokens, open + 1, closing_bracket(tokens, open)), ",");
    functions_.push_back(std::move(function));
}

void CDeclarations::read_members(const CTokens& body, DraftArgument& whole,
                                 std::vector<std::string>& unknown, int depth) const {
    CTokens data;
    // Member functions end with a brace or a semicolon.
    for (std::size_t start = 0, i = 0; i < body.size(); ++i) {
        const bool ends_function = body[i] == "{" && contains(slice(body, start, i), "(");
        i = opens(body[i]) ? closing_bracket(body, i) : i;
        if (ends_function || body[i] == ";") {
            const CTokens member = slice(body, std::exchange(start, i + 1), i + 1);
            if (!ends_function &&
                std::ranges::find_first_of(member, CTokens{"(", "static", "typedef", "using"}) ==
                    member.end()) {
                std::ranges::copy_if(
                    member, std::back_inserter(data), [](const std::string& token) {
                        return token != "public" && token != "private" && token != "protected";
                    });
            }
        }
    }
    for (const CTokens& member : split_at(data, ";")) {
        const bool is_bit_field =
            member.size() > 3 && member[member.size() - 2] == ":" && parse_integer(member.back());
        if (is_bit_field || contains(member, "union") ||
            (member[0] == "struct" && contains(member, "{"))) {
            unknown.push_back(join(member, " "));
            continue;
        }
        const std::vector<CTokens> names = split_at(member, ",");
        for (CTokens one : names) {
            if (one != names.front()) {
                const CTokens type = declarator_of(names.front(), is_opencl_).words;
                one.insert(one.begin(), type.begin(), type.end());
            }
            DraftArgument field = describe(one, unknown, depth + 1);
            // An empty base takes no room.
            if (field.name == "base" && field.is_struct && field.fields.empty()) {
                continue;
            }
            if (declarator_of(one, is_opencl_).stars == 0 && !field.extents.empty()) {
                field.is_array = false;
                for (const std::string& extent : std::exchange(field.extents, {})) {
                    field.count *=
                        std::clamp<std::int64_t>(parse_integer(extent).value_or(1), 1, 1024);
                }
            }
            // A struct has no count, so each of several is a field of its own.
            const std::int64_t copies = field.is_struct ? std::exchange(field.count, 1) : 1;
            for (std::int64_t i = 0; i < copies; ++i) {
                whole.fields.emplace_back(field).name += copies > 1 ? fmt::format("_{}", i) : "";
            }
        }
    }
}

DraftArgument CDeclarations::describe(const CTokens& declaration, std::vector<std::string>& unknown,
                                      int depth) const {
    const Declarator parts = declarator_of(declaration, is_opencl_);
    const std::string type = parts.words.empty() ? "" : parts.words.back();
    DraftArgument argument;
    if (parts.words.size() == 1 && aliases_.contains(type) && depth < deepest_type) {
        argument = describe(aliases_.at(type), unknown, depth + 1);
    } else if (structs_.contains(type) && depth < deepest_type) {
        argument.is_struct = true;
        // A list's node points to its own type.
        if (parts.stars == 0 || depth < 3) {
            read_members(body_of(structs_.at(type), parts.template_arguments), argument, unknown,
                         depth);
        }
    } else if (contains_any(type, {"TextureObject_t", "image1d_t", "image2d_t", "image3d_t"})) {
        argument = {.type = is_opencl_ ? "float4" : "f32", .is_array = true, .memory = "texture"};
        argument.extents.resize(is_opencl_ ? type[5] - '0' : 0);
    } else if (type == "device_ptr") {
        CTokens pointer = parts.template_arguments;
        pointer.insert(pointer.end(), {"*", "data"});
        argument = {.is_struct = true, .fields = {describe(pointer, unknown, depth + 1)}};
    } else if (type.ends_with("Stream_t")) {
        return {.name = "stream", .type = "u64"};
    } else if (argument.type =
                   type.empty() ? "" : known_type(parts.words, parts.template_arguments);
               argument.type.empty()) {
        unknown.push_back(type);
        argument.is_struct = parts.stars == 0;
        argument.type = parts.stars == 0 ? "" : "u8";
    }
    argument.name = parts.name;
    if (parts.stars > 0 || !parts.extents.empty()) {
        if (parts.stars > 1 ||
            (parts.stars == 1 && argument.is_array && argument.extents.empty())) {
            unknown.push_back(join(declaration, " "));
            argument = {.name = parts.name, .type = "u64"};
        }
        std::vector<std::string> extents(parts.stars > 0 && !parts.extents.empty() ? 1 : 0);
        extents.insert(extents.end(), parts.extents.begin(), parts.extents.end());
        argument.extents.insert(argument.extents.begin(), extents.begin(), extents.end());
        argument.is_array = true;
        argument.role = parts.is_const ? "in" : "inout";
        argument.memory = parts.memory;
        // In an array of structs, a pointer is only so many bytes.
        for (DraftArgument& field : argument.fields) {
            field = field.is_array ? DraftArgument{.name = field.name, .type = "u64"} : field;
        }
    }
    return argument;
}

} // namespace crosstune::cli
