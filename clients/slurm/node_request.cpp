#include "clients/slurm/node_request.hpp"

#include "system/errors.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <array>
#include <cctype>

namespace crosstune::slurm {
namespace {

/// With any of these, a job could not be found again, or would not be one agent.
constexpr std::array<std::string_view, 13> reserved_keys{
    "job-name", "output", "error", "wrap",    "wait",      "parsable", "quiet",
    "array",    "help",   "usage", "version", "test-only", "clusters"};

/// Split at spaces, but not within quotes.
std::vector<std::string> words_of(const std::string& text) {
    std::vector<std::string> words(1);
    char quote = 0;
    for (const char c : text) {
        if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
            words.emplace_back();
        } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
            quote = quote == 0 ? c : '\0';
        } else {
            words.back() += c;
        }
    }
    if (quote != 0) {
        throw InputError("a quote is not closed");
    }
    std::erase(words, "");
    return words;
}

void add_word(NodeRequest& request, const std::string& given) {
    const std::string word = given.substr(given.starts_with("--") ? 2 : 0);
    const std::string key = word.substr(0, word.find('='));
    if (key.empty() || std::isalpha(static_cast<unsigned char>(key.front())) == 0) {
        throw InputError(fmt::format(
            R"("{}" is not KEY=VALUE or KEY, with a long option of sbatch such as partition=gpu)",
            given));
    }
    if (key == "config" || key == "program") {
        if (word.size() <= key.size() + 1) {
            throw InputError(fmt::format("give {}=FILE", key));
        }
        (key == "config" ? request.config : request.program) = word.substr(key.size() + 1);
        return;
    }
    for (const std::string_view reserved : reserved_keys) {
        // sbatch takes the start of an option for the whole.
        if (reserved.starts_with(key)) {
            throw InputError(fmt::format(
                R"("{}" cannot be given, since crosstune must find and follow each job{})",
                reserved, reserved == "clusters" ? "; set SLURM_CLUSTERS instead" : ""));
        }
    }
    request.sbatch_options.push_back("--" + word);
}

} // namespace

NodeRequest parse_node_request(const std::string& text) {
    NodeRequest request{.text = trim(text)};
    try {
        for (const std::string& word : words_of(text)) {
            add_word(request, word);
        }
    } catch (const InputError& error) {
        throw InputError(fmt::format(R"(--slurm "{}": {})", text, error.what()));
    }
    return request;
}

} // namespace crosstune::slurm
