#include "agent/build/included_files.hpp"

#include "system/text.hpp"
#include "tuner/kernel/source_text.hpp"

namespace crosstune::build {
namespace {

namespace fs = std::filesystem;

class IncludeSearch {
public:
    IncludeSearch(const std::vector<std::string>& flags, const fs::path& folder) {
        std::vector<std::string> forced;
        for (std::size_t i = 0; i < flags.size(); ++i) {
            // As `-IDIR`, `-I DIR` or `--include-path=DIR`.
            const auto value_of = [&](std::string_view option) -> std::string {
                const std::string& flag = flags[i];
                return !flag.starts_with(option) ? ""
                       : flag != option
                           ? trim(flag.substr(option.size() + (flag[option.size()] == '=' ? 1 : 0)))
                       : i + 1 < flags.size() ? flags[i + 1]
                                              : "";
            };
            for (const char* option : {"-I", "--include-path", "-isystem", "-iquote"}) {
                if (const std::string value = value_of(option); !value.empty()) {
                    folders_.push_back(folder / value);
                }
            }
            for (const char* option : {"-include", "--pre-include"}) {
                forced.push_back(value_of(option));
            }
            if (const std::string macro = value_of("-D"); contains(macro, '=')) {
                defined_ += "#define " + macro.substr(macro.find('=') + 1) + "\n";
            }
        }
        for (const std::string& name : forced) {
            find(name, folder);
        }
        follow(defined_, folder);
    }

    void follow(std::string_view source, const fs::path& beside) {
        for (const Include& include : includes_of(source)) {
            find(include.name, beside);
        }
        // `#include NAME` may name whatever a macro is defined as.
        const std::vector<std::string> tokens = tokens_of(source);
        bool in_definition = false;
        for (const std::string& token : tokens) {
            in_definition = token == "define" || (in_definition && token != "\n");
            if (in_definition && token.size() > 2 && token.front() == '"') {
                find(token.substr(1, token.size() - 2), beside);
            }
        }
    }

    platform::Paths found;

private:
    void find(const std::string& name, const fs::path& beside) {
        std::vector<fs::path> places{beside};
        places.insert(places.end(), folders_.begin(), folders_.end());
        for (const fs::path& place : places) {
            const fs::path file = (place / name).lexically_normal();
            if (std::error_code absent; fs::is_regular_file(file, absent)) {
                if (found.insert(file).second) {
                    follow(read_file(file), file.parent_path());
                }
                return;
            }
        }
    }

    std::vector<fs::path> folders_;
    std::string defined_;
};

} // namespace

platform::Paths included_files(std::string_view source, const std::vector<std::string>& flags,
                               const fs::path& folder) {
    IncludeSearch search(flags, folder);
    search.follow(source, folder);
    return std::move(search.found);
}

} // namespace crosstune::build
