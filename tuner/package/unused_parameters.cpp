#include "tuner/package/unused_parameters.hpp"

#include "tuner/kernel/backends.hpp"
#include "tuner/kernel/command_lines.hpp"
#include "tuner/kernel/device_program.hpp"
#include "tuner/kernel/source_text.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <span>

namespace crosstune::package {
namespace {

/// These read no macro but reserved ones, NDEBUG, and those with their own prefix.
bool is_standard_header(const std::string& name) {
    constexpr std::array c_headers{
        "assert",    "complex",      "ctype",          "errno",   "fcntl",    "fenv",   "float",
        "inttypes",  "limits",       "math",           "signal",  "stdalign", "stdarg", "stdatomic",
        "stdbool",   "stddef",       "stdint",         "stdio",   "stdlib",   "string", "tgmath",
        "time",      "unistd",       "pthread",        "omp",     "openacc",  "malloc", "alloca",
        "memory",    "strings",      "sched",          "arm_sve", "arm_neon", "cuda",   "cuda_fp16",
        "cuda_bf16", "cuda_runtime", "hip/hip_runtime"};
    return name.find_first_of("./") == std::string::npos || name.starts_with("sys/") ||
           name.starts_with("crosstune/") || name.ends_with("intrin.h") ||
           (name.ends_with(".h") && contains(c_headers, name.substr(0, name.size() - 2)));
}

bool starts_with(std::span<const std::string> tokens, std::initializer_list<std::string> start) {
    return tokens.size() >= start.size() && std::ranges::equal(tokens.first(start.size()), start);
}

/// The tokens up to the `#else`, `#elif` or `#endif` of the `#if` that they start with.
std::size_t length_of_branch(std::span<const std::string> tokens) {
    int depth = 0;
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
        const std::string& word = tokens[i] == "#" ? tokens[i + 1] : "";
        depth += word.starts_with("if") ? 1 : word == "endif" ? -1 : 0;
        if (depth == 0 || (depth == 1 && word.starts_with("el"))) {
            return i;
        }
    }
    return tokens.size();
}

/// How many tokens at the start cannot make a macro's value matter.
std::size_t length_of_no_use(std::span<const std::string> tokens) {
    if (starts_with(tokens, {"#", "if", "0", "\n"})) {
        return length_of_branch(tokens);
    }
    if (tokens.size() > 3 &&
        starts_with(tokens, {"#", "ifndef", tokens[2], "\n", "#", "define", tokens[2]})) {
        return 3;
    }
    return starts_with(tokens, {"#", "define"}) || starts_with(tokens, {"#", "undef"}) ? 3 : 0;
}

class Uses {
public:
    void add_files(const Package& package) {
        for (const auto& [path, content] : package.bundle.files) {
            if (path == package.bundle.manifest || contains(content, '\0')) {
                continue;
            }
            // To C, Fortran's `//` would start a comment.
            const std::string ending = lower_case(std::filesystem::path(path).extension().string());
            if (ending.starts_with(".f") || ending == ".inc") {
                add_words(content);
            } else {
                add_code(content);
            }
            for (const Include& include : includes_of(content)) {
                const bool is_standard = !include.quoted && is_standard_header(include.name);
                is_open_ = is_open_ || (!is_standard && !is_bundled(package, include.name));
            }
        }
    }

    void add_manifest(const Kernel& kernel) {
        // A Python function is passed every parameter.
        is_open_ = is_open_ || is_python(kernel);
        for (const std::string& flag : kernel.flags) {
            add_words(flag.starts_with("-D") ? flag.substr(2) : flag);
            is_open_ = is_open_ || flag.starts_with("-include") || flag.starts_with("-imacros") ||
                       flag.starts_with("--pre-include");
        }
        for (const Argument& argument : kernel.arguments) {
            add(argument.value);
            std::ranges::for_each(argument.shape,
                                  [this](const expression::Expression& one) { add(one); });
        }
        add(kernel.objective.value);
        if (kernel.device) {
            add_stages(kernel.device->stages);
        }
        if (kernel.command) {
            add_command(*kernel.command);
        }
        // A value can be code that names another parameter.
        for (const Parameter& parameter : kernel.parameters) {
            for (const Value& value : parameter.values) {
                if (const auto* text = std::get_if<std::string>(&value)) {
                    add_words(*text);
                }
            }
        }
    }

    [[nodiscard]] bool may_use(const std::string& name) const {
        if (is_open_ || words_.contains(name) || name.starts_with('_') || name == "NDEBUG" ||
            name.starts_with("CROSSTUNE_") || name.starts_with("CUDA_") ||
            name.starts_with("HIP_")) {
            return true;
        }
        for (std::size_t cut = 1; pastes_ && cut < name.size(); ++cut) {
            if (words_.contains(name.substr(0, cut)) || words_.contains(name.substr(cut))) {
                return true;
            }
        }
        return false;
    }

private:
    static bool is_bundled(const Package& package, const std::string& header) {
        const auto name = std::filesystem::path(header).filename();
        return !header.starts_with('/') &&
               std::ranges::any_of(package.bundle.files, [&](const auto& file) {
                   return std::filesystem::path(file.first).filename() == name;
               });
    }

    void add_words(std::string text) {
        std::ranges::replace_if(
            text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
        std::ranges::copy(split(text, ' '), std::inserter(words_, words_.end()));
    }

    void add_code(const std::string& source) {
        const std::vector<std::string> tokens = tokens_of(source);
        const bool has_pragma_operator = contains(tokens, "_Pragma");
        for (std::size_t i = 0; i < tokens.size(); ++i) {
            if (const std::size_t length =
                    tokens[i] == "#" ? length_of_no_use(std::span(tokens).subspan(i)) : 0;
                length > 0) {
                i += length - 1;
                continue;
            }
            if (!tokens[i].starts_with('"') || has_pragma_operator) {
                add_words(tokens[i]);
            }
            const bool follows_hash = i > 0 && tokens[i - 1] == "#";
            pastes_ = pastes_ || (follows_hash && tokens[i] == "#");
            is_open_ = is_open_ || (follows_hash && tokens[i] == "include" &&
                                    i + 1 < tokens.size() && is_identifier(tokens[i + 1]));
        }
    }

    void add(const std::optional<expression::Expression>& expression) {
        if (expression) {
            add_words(expression->text());
        }
    }

    void add_stages(const std::vector<Stage>& stages) {
        for (const Stage& stage : stages) {
            add(stage.repeat);
            for (const LaunchRule& launch : stage.launches) {
                add_words(launch.entry);
                add(launch.shared_bytes);
                for (const AxisRule& axis : launch.axes) {
                    add(axis.block);
                    add(axis.size);
                    std::ranges::for_each(axis.divisors,
                                          [this](const expression::Expression& one) { add(one); });
                }
                for (const ArgumentRule& argument : launch.arguments) {
                    add(argument.value);
                }
            }
        }
    }

    /// A program learns of a parameter only through a placeholder.
    void add_command(const CommandLines& command) {
        std::vector<std::string> texts = command.run;
        for (const CommandLine& line : command.build) {
            std::ranges::copy(line, std::back_inserter(texts));
        }
        for (const auto& [name, value] : command.environment) {
            texts.push_back(value);
        }
        for (const std::string& text : texts) {
            const std::vector<std::string> pieces = split(text, '{');
            for (std::size_t i = 1; i < pieces.size(); ++i) {
                words_.insert(pieces[i].substr(0, pieces[i].find('}')));
            }
        }
    }

    std::set<std::string> words_;
    bool pastes_ = false;
    /// Code that is not at hand may use any name.
    bool is_open_ = false;
};

} // namespace

std::vector<std::string> find_unused(const Package& package) {
    if (is_region(package.kernel)) {
        return {};
    }
    const std::vector<const Kernel*> kernels = kernels_by_backend(package.kernel);
    Uses uses;
    if (std::ranges::any_of(kernels,
                            [](const Kernel* on_backend) { return !on_backend->command; })) {
        uses.add_files(package);
    }
    for (const Kernel* on_backend : kernels) {
        uses.add_manifest(*on_backend);
    }
    std::set<std::string> unused;
    for (const Kernel* on_backend : kernels) {
        for (const Parameter& parameter : on_backend->parameters) {
            if (parameter.is_macro && parameter.values.size() > 1 &&
                !uses.may_use(parameter.name)) {
                unused.insert(parameter.name);
            }
        }
    }
    return {unused.begin(), unused.end()};
}

void mark_unused(Kernel& kernel, const std::vector<std::string>& names) {
    if (names.empty()) {
        return;
    }
    for (Parameter& parameter : kernel.parameters) {
        parameter.is_used = !parameter.is_macro || !contains(names, parameter.name);
    }
    for (auto& [backend, on_backend] : kernel.by_backend) {
        auto marked = std::make_shared<Kernel>(*on_backend);
        mark_unused(*marked, names);
        on_backend = std::move(marked);
    }
}

} // namespace crosstune::package
