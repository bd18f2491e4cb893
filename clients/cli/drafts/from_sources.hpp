#pragma once

#include "clients/cli/drafts/draft.hpp"
#include "clients/cli/options/node_options.hpp"

namespace crosstune::cli {

struct DraftRequest {
    std::vector<std::string> files;
    /// Either may be empty.
    std::string language;
    std::string entry;
    /// Where the manifest will be, which its paths start from.
    std::filesystem::path manifest;
};

/// The language that the file's name and text suggest, if any.
std::optional<Language> language_of_file(const std::filesystem::path& file,
                                         const std::string& text);

/// It compiles the draft, if this node can, to learn which macros are undefined. Throws InputError.
Draft draft_from_sources(const DraftRequest& request, const NodeOptions& node,
                         const std::stop_token& stop);

} // namespace crosstune::cli
