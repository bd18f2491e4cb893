// The options by which a command finds its results.
#pragma once

#include "clients/cli/options/command.hpp"
#include "clients/node/server_access.hpp"

namespace crosstune::cli {

/// A server or a local database, and the form of the output.
struct ConnectionOptions : node::ServerAccess {
    std::string database;
    bool json = false;

    /// `own`, and then --db, --server, --token-file, the two below, and --json.
    std::vector<Option> after(std::vector<Option> own);
    Option ca_file_option();
    Option plain_http_option();

    /// Empty if the command works on a local database. Options outrank the environment.
    [[nodiscard]] std::string url() const;

    /// The server, or the same routes in this process.
    [[nodiscard]] std::unique_ptr<Transport> connect(bool writes = false) const;

    /// The options as they were given, each with a space before it, for a command to copy.
    [[nodiscard]] std::string as_arguments() const;
};

/// What a question is about.
struct SelectionOptions {
    std::string kernel;
    std::string problem;
    std::vector<std::string> platforms;

    Option kernel_option(bool required = true);
    Option problem_option();
    Option platforms_option();
    [[nodiscard]] Query query() const;
    /// The same for a server, which may have another kernel.json than a folder now does. A remark
    /// on that goes to standard error, and to `remark`.
    [[nodiscard]] Query query(Transport& server, const std::stop_token& stop,
                              std::string* remark = nullptr) const;
};

} // namespace crosstune::cli
