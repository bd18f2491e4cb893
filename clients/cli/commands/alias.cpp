#include "clients/cli/connection.hpp"
#include "clients/cli/terminal.hpp"
#include "schema/wire.hpp"

namespace crosstune::cli {
namespace {

struct AliasOptions {
    Query query;
    ConnectionOptions connection;
};

ExitCode run(const AliasOptions& options, const std::stop_token& stop) {
    options.connection.connect(true)->call({"POST", make_target("/v1/aliases", options.query)},
                                           stop);
    print(options.connection.json
              ? encode(options.query, 2)
              : options.query.at("alias") + " now means " + options.query.at("platform"));
    return ExitCode::done;
}

} // namespace

Subcommand alias_command() {
    const auto o = std::make_shared<AliasOptions>();
    return {Topic::data, "alias", "Join two spellings of one platform",
            o->connection.after(
                {{"ALIAS", "", "The other spelling; what was imported under it moves over",
                  &o->query["alias"], true},
                 {"PLATFORM", "", "The name to keep", &o->query["platform"], true}}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
