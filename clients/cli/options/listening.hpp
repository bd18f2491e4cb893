// The options by which `serve` and `dashboard` take connections.
#pragma once

#include "clients/cli/options/command.hpp"
#include "server/service/service.hpp"

#include <filesystem>

namespace crosstune::cli {

struct ListenOptions {
    /// `usual` stands unless --listen is given.
    explicit ListenOptions(std::string usual);

    std::string listen;
    bool tls = false;
    std::string tls_cert;
    std::string tls_key;
    bool plain_http = false;
    std::vector<std::string> allowed_hosts;
    std::int64_t max_connections;
    double header_timeout_s;
    double idle_timeout_s;

    /// `own`, which has --listen, and then the others.
    std::vector<Option> after(std::vector<Option> own);

    /// Throws InputError, before anything is made or opened.
    void check() const;

    /// Serves until `stop` is requested. `--tls` keeps its certificate beside `database`.
    /// `on_ready` gets the URL for clients.
    void serve(service::Service& service, const std::filesystem::path& database,
               const std::stop_token& stop,
               const std::function<void(const std::string& url)>& on_ready) const;
};

} // namespace crosstune::cli
