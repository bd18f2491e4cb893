#include "clients/cli/drafts/from_sources.hpp"

#include "agent/jobs/check.hpp"
#include "tuner/kernel/source_text.hpp"
#include "tuner/package/gather.hpp"
#include "tuner/package/source_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

namespace crosstune::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_source = 16 << 20;
constexpr int most_compiles = 12;

/// Joins sources and the project's own headers into one text, which includes nothing.
class SourceText {
public:
    explicit SourceText(bool is_opencl) : is_opencl_(is_opencl) {}

    void add(const fs::path& file) {
        if (!seen_.insert(fs::weakly_canonical(file)).second) {
            return;
        }
        std::string own = read_file(file, largest_source);
        if (contains(own, '\0')) {
            throw InputError(file.string() + " is not a source file in UTF-8");
        }
        own.erase(0, own.starts_with("\xEF\xBB\xBF") ? 3 : 0);
        if (!contains(own, '\n')) {
            std::ranges::replace(own, '\r', '\n');
        }
        own = is_opencl_ ? package::without_raw_strings(own) : own;
        for (const std::string& line : split(own, '\n')) {
            const bool is_directive = trim(line).starts_with('#');
            const std::vector<Include> includes =
                is_directive ? includes_of(line) : std::vector<Include>{};
            const std::vector<std::string> words =
                is_directive ? tokens_of(line) : std::vector<std::string>{};
            if (!includes.empty()) {
                add_header(includes.front(), file.parent_path());
            } else if (words.size() < 2 || (words[1] != "error" && words[1] != "include")) {
                text += line + "\n";
            }
        }
    }

    std::string text;
    /// The folders beside those of the including files in which headers were found.
    std::vector<fs::path> folders;

private:
    /// Projects keep shared headers in a folder above, or in one such as `include` there.
    void add_header(const Include& include, const fs::path& beside) {
        if (include.quoted && fs::is_regular_file(beside / include.name)) {
            add(beside / include.name);
            return;
        }
        std::vector<fs::path> places = folders;
        fs::path above = fs::weakly_canonical(beside);
        for (int level = 0;
             level < 5 && above.has_relative_path() && above.parent_path().has_relative_path();
             ++level, above = above.parent_path()) {
            for (const char* name : {".", "include", "inc", "common", "Common"}) {
                places.push_back((above / name / "").lexically_normal().parent_path());
            }
            if (fs::exists(above / ".git")) {
                break;
            }
        }
        const auto found = std::ranges::find_if(places, [&](const fs::path& place) {
            std::error_code unreadable;
            return !include.name.starts_with('/') && !include.name.starts_with("crosstune/") &&
                   fs::is_regular_file(place / include.name, unreadable);
        });
        if (found != places.end()) {
            if (!contains(folders, *found)) {
                folders.push_back(*found);
            }
            add(*found / include.name);
        }
    }

    bool is_opencl_;
    std::set<fs::path> seen_;
};

/// In the words of NVRTC and nvcc, Clang, GCC and gfortran.
std::set<std::string> undefined_in(const std::string& message) {
    static const std::regex complaint(
        R"re(identifier "(\w+)" is undefined|(?:undeclared identifier|unknown type name) '(\w+)'|)re"
        R"re('(\w+)' (?:was not declared|undeclared|has not been declared|does not name a type|at \(1\) has no IMPLICIT))re");
    std::set<std::string> names;
    for (auto match = std::sregex_iterator(message.begin(), message.end(), complaint);
         match != std::sregex_iterator(); ++match) {
        names.insert((*match)[1].str() + (*match)[2].str() + (*match)[3].str());
    }
    return names;
}

/// Returns whether it added any. A name that is called is no macro to tune.
bool add_undefined(const std::string& message, const std::vector<std::string>& tokens,
                   Draft& draft) {
    const std::size_t before = draft.parameters.size();
    std::set<std::string> names = undefined_in(message);
    // What is assigned to is a variable, whose declaration some #if has left out.
    for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
        if (tokens[i + 1] == "=" && tokens[i + 2] != "=") {
            names.erase(tokens[i]);
        }
    }
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
        const std::string& name = tokens[i];
        const bool is_undefined =
            names.contains(name) || (draft.language == Language::fortran &&
                                     name == upper_case(name) && names.contains(lower_case(name)));
        if (is_undefined && tokens[i + 1] != "(" && !name.starts_with('_') &&
            !name.starts_with("cuda") && !name.starts_with("hip") &&
            tokens[std::max<std::size_t>(i, 1) - 1] != "define") {
            const bool in_list =
                i > 0 && contains(std::array{"(", ",", "const", "__global"}, tokens[i - 1]);
            const bool is_type =
                (is_identifier(tokens[i + 1]) && draft.language != Language::fortran) ||
                (tokens[i + 1] == "*" && in_list &&
                 contains_any(lower_case(name), {"real", "type", "float", "_t"}));
            draft.add_parameter(name, is_type ? R"(["float"])" : usual_values(name));
        }
    }
    return draft.parameters.size() > before;
}

bool is_written(const DraftArgument& argument) {
    return argument.is_array ? argument.role != "in" && argument.memory.empty()
                             : std::ranges::any_of(argument.fields, is_written);
}

/// The manifest needs an output.
void choose_output(Draft& draft) {
    const auto array = std::ranges::find_if(draft.arguments, [](const DraftArgument& one) {
        return one.is_array && one.memory.empty();
    });
    if (std::ranges::none_of(draft.arguments, is_written) && array != draft.arguments.end()) {
        array->role = "inout";
        draft.remarks.push_back("no array is seen to be written, so " + array->name +
                                " is taken for the output");
    }
}

/// The verdict on the default settings.
jobs::CheckedVariant try_draft(const Draft& draft, const fs::path& manifest,
                               const NodeOptions& node,
                               std::optional<platform::LocalPlatform>& target,
                               const std::stop_token& stop) {
    try {
        const package::Package whole = package::gather_package(manifest_text(draft), manifest);
        target = target ? target : node.targets_for(whole.kernel, {}).at(0);
        const package::Package package = package::package_on(whole, target->platform.backend);
        return jobs::check_variants(
                   {package, whole.kernel.problem, *target, node.host_setup(), stop}, 1, 1)
            .variants.at(0);
    } catch (const Error& error) {
        return {.status = Status::unsupported, .message = error.what()};
    }
}

} // namespace

std::optional<Language> language_of_file(const fs::path& file, const std::string& text) {
    const std::string ending = lower_case(file.extension().string());
    const std::string name = lower_case(file.filename().string());
    if (name == "cmakelists.txt" || name.ends_with("makefile") || text.starts_with("#!")) {
        return Language::command;
    }
    const auto has = [&](Language language) {
        return !ending.empty() && contains(split(traits_of(language).endings, ' '), ending);
    };
    const bool is_header = contains(std::array{".h", ".hpp", ".cuh"}, ending);
    if (is_header || has(Language::cpp) || has(Language::hip)) {
        if (ending == ".hip" || (contains_any(text, {"hip/hip_runtime.h"}) && ending != ".c")) {
            return Language::hip;
        }
        return ending.starts_with(".cu") || mentions(text, "__global__") ? Language::cuda
               : contains_any(text, {"crosstune/portable.hpp"})          ? Language::portable
               : ending == ".c"                                          ? Language::c
                                                                         : Language::cpp;
    }
    return has(Language::opencl)    ? std::optional(Language::opencl)
           : has(Language::fortran) ? std::optional(Language::fortran)
                                    : std::nullopt;
}

Draft draft_from_sources(const DraftRequest& request, const NodeOptions& node,
                         const std::stop_token& stop) {
    for (const std::string& file : request.files) {
        if (!fs::is_regular_file(file)) {
            throw InputError(file + ": no such file");
        }
    }
    const fs::path last = fs::absolute(request.files.back());
    const std::string last_text = read_file(last, largest_source);
    const auto language = request.language.empty() ? language_of_file(last, last_text)
                                                   : parse_enum<Language>(request.language);
    if (!language) {
        throw InputError(request.files.back() +
                         ": its name does not tell its language; give --language");
    }
    const auto from_manifest = [&](const fs::path& path) -> std::string {
        return fs::weakly_canonical(path).lexically_relative(
            fs::weakly_canonical(fs::absolute(request.manifest).parent_path()));
    };
    Draft start{.language = *language, .entry = request.entry};
    if (*language == Language::command) {
        start.name = fs::weakly_canonical(last).parent_path().filename();
        start.sources = {from_manifest(last.parent_path())};
        read_program(last, last_text, start);
        return start;
    }
    SourceText sources(*language == Language::opencl);
    for (const std::string& file : request.files) {
        sources.add(fs::absolute(file));
        start.sources.push_back(from_manifest(fs::absolute(file)));
    }
    std::ranges::transform(sources.folders, std::back_inserter(start.include_paths), from_manifest);
    const std::vector<std::string> tokens = tokens_of(sources.text);
    std::optional<platform::LocalPlatform> target;
    for (int compiles = 1;; ++compiles) {
        // A macro that was found may be what names a type, so the signature is read again.
        Draft draft = start;
        (*language == Language::fortran ? read_fortran : read_c_family)(sources.text, draft);
        draft.name = split(draft.entry.substr(0, draft.entry.find('<')), ':').back();
        choose_output(draft);
        const jobs::CheckedVariant tried = try_draft(draft, request.manifest, node, target, stop);
        if (tried.status == Status::ok) {
            return draft;
        }
        if (compiles == most_compiles || !add_undefined(tried.message, tokens, start)) {
            draft.remarks.push_back("it is not known to compile yet: " +
                                    split(tried.message, '\n').front());
            return draft;
        }
    }
}

} // namespace crosstune::cli
