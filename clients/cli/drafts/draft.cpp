#include "clients/cli/drafts/draft.hpp"

#include "schema/json/wire.hpp"
#include "tuner/kernel/value_type.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::cli {
namespace {

using Keys = std::vector<std::pair<std::string, std::string>>;

std::string json_object(const Keys& keys, const std::string& indent = "") {
    std::vector<std::string> items;
    for (const auto& [key, value] : keys) {
        items.push_back(json_string(key) + ": " + value);
    }
    return indent.empty()
               ? "{" + join(items) + "}"
               : "{\n" + indent + join(items, ",\n" + indent) + "\n" + indent.substr(2) + "}";
}

std::string json_strings(std::vector<std::string> texts) {
    for (std::string& text : texts) {
        text = parse_integer(text) ? text : json_string(text);
    }
    return "[" + join(texts) + "]";
}

class ManifestWriter {
public:
    explicit ManifestWriter(const Draft& draft) : draft_(draft) {
        for (const DraftArgument& argument : draft.arguments) {
            note_sizes(argument);
        }
        if (sizes_.empty() && !draft.arguments.empty()) {
            sizes_.emplace_back(draft.has_parameter("n") ? "points" : "n");
        }
    }

    [[nodiscard]] std::string text() const {
        Keys keys{{"name", json_string(draft_.name)},
                  {"language", json_string(to_text(draft_.language))},
                  {"source", draft_.sources.size() == 1 ? json_string(draft_.sources.front())
                                                        : json_strings(draft_.sources)}};
        if (!draft_.include_paths.empty()) {
            keys.emplace_back("include_paths", json_strings(draft_.include_paths));
        }
        if (draft_.language != Language::command) {
            add_call(keys);
        }
        keys.emplace_back("parameters", json_object(draft_.parameters,
                                                    draft_.parameters.size() > 2 ? "    " : ""));
        if (draft_.axes > 0) {
            std::vector<std::string> points = sizes_;
            points.resize(draft_.axes, sizes_.front());
            if (!draft_.block.empty()) {
                keys.emplace_back("block", json_strings(draft_.block));
            }
            for (std::size_t d = 0; d < std::min(points.size(), draft_.block.size()); ++d) {
                const std::string& threads = draft_.block[d];
                points[d] += contains(threads, ' ') ? " / (" + threads + ")" : " / " + threads;
            }
            keys.emplace_back(draft_.block.empty() ? "problem_size" : "grid", json_strings(points));
        }
        if (!draft_.reference.empty()) {
            keys.emplace_back("verify",
                              json_object({{"reference", json_string(draft_.reference)}}));
        }
        keys.insert(keys.end(), draft_.others.begin(), draft_.others.end());
        return json_object(keys, "  ") + "\n";
    }

private:
    [[nodiscard]] bool is_size(const DraftArgument& argument) const {
        return !argument.is_array && argument.count == 1 && !draft_.has_parameter(argument.name) &&
               contains(std::array{"i32", "i64", "u32", "u64"}, argument.type) &&
               !contains(std::array{"in", "not", "and", "or", "stream"}, argument.name);
    }

    void note_sizes(const DraftArgument& argument) {
        if (is_size(argument) && !contains(sizes_, argument.name)) {
            sizes_.push_back(argument.name);
        }
        for (const DraftArgument& field :
             argument.is_array ? std::vector<DraftArgument>{} : argument.fields) {
            note_sizes(field);
        }
    }

    void add_call(Keys& keys) const {
        keys.emplace_back("entry", json_string(draft_.entry));
        Keys problem;
        for (const std::string& size : sizes_) {
            problem.emplace_back(size, sizes_.size() == 1 && draft_.axes < 2 ? "1024" : "64");
        }
        keys.emplace_back("problem", json_object(problem));
        std::vector<std::string> lines;
        for (const DraftArgument& argument : draft_.arguments) {
            lines.push_back(line_of(argument, false));
        }
        keys.emplace_back("arguments", "[\n    " + join(lines, ",\n    ") + "\n  ]");
    }

    /// Room for the product of the first sizes is the guess that least often ends out of bounds.
    [[nodiscard]] std::vector<std::string> shape_of(const DraftArgument& array) const {
        std::vector<std::string> factors = sizes_;
        factors.resize(std::clamp<std::size_t>(sizes_.size(), std::max(draft_.axes, 1), 3),
                       sizes_.front());
        std::vector<std::string> extents = array.extents;
        if (extents.empty()) {
            return {array.memory == "local" ? "1024" : join(factors, " * ")};
        }
        for (std::size_t d = 0; d < extents.size(); ++d) {
            extents[d] = extents[d].empty() ? sizes_[std::min(d, sizes_.size() - 1)] : extents[d];
        }
        return extents;
    }

    [[nodiscard]] std::string line_of(const DraftArgument& argument, bool in_array) const {
        Keys keys{{"name", json_string(argument.name)}};
        if (!argument.type.empty()) {
            keys.emplace_back("type", json_string(argument.type));
        }
        if (argument.is_array && !in_array) {
            keys.emplace_back("shape",
                              argument.is_single ? "[]" : json_strings(shape_of(argument)));
            keys.emplace_back(
                argument.memory.empty() ? "role" : "memory",
                json_string(argument.memory.empty() ? argument.role : argument.memory));
        } else if (in_array && argument.count > 1) {
            keys.emplace_back("count", std::to_string(argument.count));
        } else if (!in_array && !argument.is_struct) {
            const std::int64_t lanes = find_value_type(argument.type).value_or(ValueType{}).lanes;
            keys.emplace_back("value", is_size(argument)    ? json_string(argument.name)
                                       : argument.count > 1 ? json_strings(std::vector<std::string>(
                                                                  argument.count * lanes, "1"))
                                       : argument.name == "stream" ? "0"
                                                                   : "1");
        }
        if (argument.is_struct) {
            std::vector<std::string> fields;
            for (const DraftArgument& field : argument.fields) {
                fields.push_back(line_of(field, in_array || argument.is_array));
            }
            keys.emplace_back(
                "fields", fields.empty() ? "[]" : "[\n      " + join(fields, ",\n      ") + "]");
        }
        return json_object(keys);
    }

    const Draft& draft_;
    std::vector<std::string> sizes_;
};

} // namespace

bool Draft::has_parameter(const std::string& wanted) const {
    return contains(keys_of(parameters), wanted);
}

void Draft::add_parameter(const std::string& macro, const std::string& values) {
    if (!has_parameter(macro)) {
        parameters.emplace_back(macro, values);
    }
}

std::string json_string(const std::string& text) {
    const std::string list = encode(std::vector{text});
    return list.substr(1, list.size() - 2);
}

std::string manifest_text(const Draft& draft) { return ManifestWriter(draft).text(); }

std::string usual_values(const std::string& macro) {
    const std::string name = lower_case(macro);
    return contains_any(name, {"tile_size", "unroll"})            ? "[1, 2, 4]"
           : contains_any(name, {"block", "group", "tile", "wg"}) ? "[32]"
                                                                  : "[1]";
}

std::string choose_entry(std::vector<std::string> candidates, const std::vector<std::string>& all,
                         Draft& draft) {
    const auto is_reference = [](const std::string& name) {
        return name.ends_with("_reference") || name.ends_with("_ref") || name == "reference";
    };
    const std::string file = join(draft.sources);
    std::string entry = trim(draft.entry.substr(0, draft.entry.find('<')));
    if (entry.empty()) {
        if (!std::ranges::all_of(candidates, is_reference)) {
            std::erase_if(candidates, is_reference);
        }
        if (candidates.size() != 1) {
            throw InputError(candidates.empty()
                                 ? file + ": found no function to tune; is --language right?"
                                 : fmt::format("{}: choose one of {} with --entry", file,
                                               join_last(candidates, "or")));
        }
        draft.entry = entry = candidates.front();
    } else if (!contains(all, entry)) {
        const auto in_namespace = std::ranges::find_if(
            all, [&](const std::string& name) { return name.ends_with("::" + entry); });
        if (in_namespace == all.end()) {
            throw InputError(fmt::format(R"(--entry: {} defines no function "{}" ({}))", file,
                                         entry, suggest(entry, candidates, "functions")));
        }
        draft.entry.replace(0, entry.size(), *in_namespace);
        entry = *in_namespace;
    }
    for (const std::string& name : all) {
        if (name != entry && is_reference(name) &&
            (name.starts_with(entry) || name == "reference")) {
            draft.reference = name;
        }
    }
    return entry;
}

} // namespace crosstune::cli
