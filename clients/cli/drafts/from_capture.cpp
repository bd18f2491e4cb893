#include "clients/cli/drafts/from_capture.hpp"

#include "clients/cli/drafts/draft.hpp"
#include "schema/json/json.hpp"
#include "system/file.hpp"
#include "tuner/kernel/element_values.hpp"
#include "tuner/kernel/source_text.hpp"
#include "tuner/kernel/value_type.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace crosstune::cli {
namespace {

namespace fs = std::filesystem;

Json number_in(std::string_view bytes, ElementType type) {
    return with_element_type(type, [&]<class T>(T value) {
        std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof(T));
        if constexpr (Floating<T>) {
            return Json(static_cast<double>(value));
        } else {
            return Json(value);
        }
    });
}

class CaptureReader {
public:
    CaptureReader(fs::path captured, fs::path working_folder)
        : captured_(std::move(captured)), folders_{std::move(working_folder)},
          draft_{.language = parse_enum<Language>(fact("language")), .entry = fact("entry")} {}

    Files run() {
        const bool is_opencl = draft_.language == Language::opencl;
        draft_.sources = {is_opencl ? "kernel.cl" : "kernel.cu"};
        manifest_ = {{"name", split(draft_.entry.substr(0, draft_.entry.find('<')), ':').back()},
                     {"language", to_text(draft_.language)},
                     {"source", draft_.sources.front()},
                     {"entry", draft_.entry},
                     {"include_paths", Json::array({"."})},
                     {"problem", Json::object()}};
        read_options();
        read_c_family(add_source(draft_.sources.front(), fact("source")), draft_);
        for (std::size_t i = 0; i < draft_.arguments.size(); ++i) {
            // It adds keys to the manifest, which moves the others.
            const Json argument = read_argument(draft_.arguments[i], std::to_string(i), is_opencl);
            manifest_["arguments"].push_back(argument);
        }
        if (!manifest_.contains("verify")) {
            throw InputError(
                "its first launch changed no array, so there is no answer to check against");
        }
        read_launch();
        files_["kernel.json"] = dump_json(manifest_, 2) + "\n";
        return files_;
    }

private:
    [[nodiscard]] bool has(const std::string& name) const { return fs::exists(captured_ / name); }
    [[nodiscard]] std::string fact(const std::string& name) const {
        return has(name) ? read_file(captured_ / name) : "";
    }

    /// A macro that is a number becomes a parameter, to which the user may add values.
    void read_options() {
        const std::vector<std::string> words = split(fact("options"), '\n');
        for (std::size_t i = 0; i < words.size(); ++i) {
            std::string word = words[i];
            word += (word == "-D" || word == "-I") && i + 1 < words.size() ? words[++i] : "";
            const std::size_t equals = std::min(word.find('='), word.size());
            if (word.starts_with("-I") || word.starts_with("--include-path=")) {
                folders_.push_back(folders_.front() /
                                   trim(word.substr(word[1] == 'I' ? 2 : equals + 1)));
                continue;
            }
            if (word.starts_with("-D")) {
                const std::string name = trim(word.substr(2, equals - 2));
                const std::string value = equals < word.size() ? word.substr(equals + 1) : "1";
                draft_.add_parameter(name, "[" + value + "]");
                if (const auto number = parse_integer(value)) {
                    manifest_["parameters"][name] = Json::array({*number});
                    continue;
                }
            }
            // The platform decides the architecture, and PoCL adds options of its own.
            if (!word.empty() && !word.starts_with("-arch") &&
                !word.starts_with("--gpu-architecture")) {
                manifest_["flags"].push_back(word);
            }
        }
    }

    /// Adds it and the headers that it includes to the files. Returns them as one text.
    std::string add_source(const std::string& name, const std::string& text) {
        files_[name] = text;
        std::string whole;
        for (const std::string& line : split(text, '\n')) {
            const std::vector<Include> includes =
                trim(line).starts_with('#') ? includes_of(line) : std::vector<Include>{};
            if (includes.empty()) {
                whole += line + "\n";
                continue;
            }
            const fs::path header = fs::path(includes.front().name).lexically_normal();
            std::string given = "header-" + includes.front().name;
            std::ranges::replace(given, '/', '|');
            const auto folder = std::ranges::find_if(folders_, [&](const fs::path& one) {
                return includes.front().quoted && fs::is_regular_file(one / header);
            });
            if (files_.contains(header) || (!has(given) && folder == folders_.end())) {
                continue;
            }
            if (header.is_absolute() || *header.begin() == "..") {
                throw InputError(fmt::format("it includes {}, which would lie outside its folder",
                                             header.string()));
            }
            whole += add_source(header, has(given) ? fact(given) : read_file(*folder / header));
        }
        return whole;
    }

    Json read_argument(const DraftArgument& declared, const std::string& number, bool is_opencl) {
        const bool is_array = has(number + ".before") || has(number + ".local");
        const std::optional<ValueType> known =
            declared.is_struct ? std::nullopt : find_value_type(declared.type);
        if (is_array != declared.is_array || (!is_array && !has(number + ".value"))) {
            throw InputError(
                fmt::format("the argument {} is no number and no buffer", declared.name));
        }
        // A struct is taken as its bytes.
        const ValueType type = known.value_or(ValueType{ElementType::u8});
        const std::int64_t bytes = footprint_of(type, is_opencl).bytes;
        Json argument{{"name", declared.name}, {"type", name_of(type)}};
        if (!is_array) {
            const std::string value = fact(number + ".value");
            if (known && std::ssize(value) != bytes) {
                throw InputError(
                    fmt::format("the argument {} has {} bytes, which is not its type's size",
                                declared.name, value.size()));
            }
            Json numbers;
            for (std::int64_t lane = 0; lane < (known ? type.lanes : std::ssize(value)); ++lane) {
                numbers.push_back(
                    number_in(value.substr(lane * element_bytes(type.element)), type.element));
            }
            argument["value"] = known && type.lanes == 1 ? numbers[0] : numbers;
            return known ? argument
                         : Json{{"name", declared.name}, {"fields", Json::array({argument})}};
        }
        if (has(number + ".local")) {
            argument["shape"] = {(std::stoll(fact(number + ".local")) + bytes - 1) / bytes};
            argument["memory"] = "local";
            has_group_memory_ = true;
            return argument;
        }
        std::string before = fact(number + ".before");
        std::string after = fact(number + ".after");
        if (std::ssize(before) < bytes || after.size() != before.size()) {
            throw InputError("the array " + declared.name + " could not be read from the device");
        }
        before.resize(before.size() / bytes * bytes);
        after.resize(before.size());
        argument["shape"] = {before.size() / bytes};
        argument["fill"] = declared.name + ".bin";
        if (after != before) {
            argument["role"] = "inout";
            manifest_["verify"]["expected"][declared.name] = declared.name + ".expected.bin";
            files_[declared.name + ".expected.bin"] = std::move(after);
        } else if (!declared.memory.empty()) {
            argument["memory"] = declared.memory;
        }
        files_[declared.name + ".bin"] = std::move(before);
        return argument;
    }

    /// The same work-items in groups of other sizes. Each is checked against the captured answer.
    void read_launch() {
        const std::vector<std::string> global = split(fact("global"), ' ');
        const std::vector<std::string> local = split(fact("local"), ' ');
        const std::int64_t shared = parse_integer(fact("shared")).value_or(0);
        std::vector<std::string> names;
        std::int64_t stated_items = 1;
        for (std::size_t axis = 0; axis < global.size(); ++axis) {
            const std::int64_t size = std::stoll(global[axis]);
            const std::int64_t stated = std::stoll(local[axis]);
            const std::string& name =
                names.emplace_back(fmt::format("threads_along_{}", "xyz"[axis]));
            std::vector<std::int64_t> values;
            for (std::int64_t value = 1; value <= 1024; value *= 2) {
                if (size % value == 0 && value != stated &&
                    (stated == 0 || value < stated || (!has_group_memory_ && shared <= 0))) {
                    values.push_back(value);
                }
            }
            const std::int64_t usual = global.size() == 1 ? 64 : 8;
            if (stated != 0) {
                values.insert(std::ranges::lower_bound(values, stated), stated);
            }
            const std::int64_t first =
                stated != 0 ? stated : *(std::ranges::upper_bound(values, usual) - 1);
            stated_items *= first;
            manifest_["parameters"][name] = values;
            manifest_["default"][name] = first;
            manifest_["block"].push_back(name);
            manifest_["grid"].push_back(fmt::format("{} // {}", size, name));
        }
        manifest_["constraints"] = {
            fmt::format("{} <= {} <= {}", std::min<std::int64_t>(stated_items, 16),
                        join(names, " * "), std::max<std::int64_t>(stated_items, 1024))};
        if (shared > 0) {
            manifest_["shared_bytes"] = shared;
        }
    }

    fs::path captured_;
    /// Where headers may be.
    std::vector<fs::path> folders_;
    Draft draft_;
    Json manifest_;
    Files files_;
    bool has_group_memory_ = false;
};

} // namespace

Files kernel_from_capture(const fs::path& captured, const fs::path& working_folder) {
    return CaptureReader(captured, working_folder).run();
}

} // namespace crosstune::cli
