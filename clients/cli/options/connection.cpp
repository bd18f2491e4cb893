#include "clients/cli/options/connection.hpp"

#include "clients/cli/options/kernel_argument.hpp"
#include "clients/cli/output/terminal.hpp"
#include "clients/node/locations.hpp"
#include "server/service/service.hpp"

namespace crosstune::cli {

std::vector<Option> ConnectionOptions::after(std::vector<Option> own) {
    own.push_back({"--db", "FILE",
                   "A local database (CROSSTUNE_DB; default ~/.local/share/crosstune/crosstune.db)",
                   &database});
    own.push_back(
        {"--server", "URL", "A server, in place of a local database (CROSSTUNE_SERVER)", &server});
    own.push_back({"--token-file", "FILE",
                   "Holds the server's token (or set CROSSTUNE_TOKEN to the token)", &token_file});
    own.push_back(ca_file_option());
    own.push_back(plain_http_option());
    own.push_back({"--json", "", "Print the result as JSON", &json});
    return own;
}

Option ConnectionOptions::ca_file_option() {
    return {"--ca-file", "FILE", "Trust these certificates, not the system's (CROSSTUNE_CA_FILE)",
            &ca_file};
}

Option ConnectionOptions::plain_http_option() {
    return {"--plain-http", "", "Allow HTTP without TLS off loopback (CROSSTUNE_PLAIN_HTTP=1)",
            &plain_http};
}

std::string ConnectionOptions::url() const {
    if (!database.empty() && !server.empty()) {
        throw InputError("give --db or --server, not both");
    }
    return database.empty() && server.empty() ? node::environment("CROSSTUNE_SERVER") : server;
}

std::unique_ptr<Transport> ConnectionOptions::connect(bool writes) const {
    if (!url().empty()) {
        return node::connect_to(*this);
    }
    using Mode = service::ServiceOptions::Mode;
    return std::make_unique<service::Service>(
        service::ServiceOptions{.database = node::database_file(database),
                                .mode = writes ? Mode::embedded : Mode::reading});
}

std::string ConnectionOptions::as_arguments() const {
    std::string text;
    for (const auto& [flag, value] : {std::pair{" --db ", database},
                                      {" --server ", server},
                                      {" --token-file ", token_file},
                                      {" --ca-file ", ca_file}}) {
        text += value.empty() ? "" : flag + shell_word(value);
    }
    return text + (plain_http ? " --plain-http" : "");
}

Option SelectionOptions::kernel_option(bool required) {
    return {"KERNEL", "", "NAME, NAME@HASH, or a kernel's folder", &kernel, required};
}

Option SelectionOptions::problem_option() {
    return {"--problem", "n=1,m=2", "Sizes in place of the kernel's own", &problem};
}

Option SelectionOptions::platforms_option() {
    return {"--platform", "P", "Only this platform; repeatable (default: all)", &platforms};
}

Query SelectionOptions::query() const {
    return {{"kernel", kernel_reference(kernel)},
            {"problem", problem},
            {"platforms", join(platforms, ",")}};
}

Query SelectionOptions::query(Transport& server, const std::stop_token& stop,
                              std::string* remark) const {
    KernelQuery asked = kernel_query(kernel, server, stop);
    asked.query.insert({{"problem", problem}, {"platforms", join(platforms, ",")}});
    if (!asked.remark.empty()) {
        note(asked.remark);
    }
    if (remark != nullptr) {
        *remark = asked.remark;
    }
    return asked.query;
}

} // namespace crosstune::cli
