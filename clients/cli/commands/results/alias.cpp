#include "clients/cli/options/connection.hpp"
#include "clients/cli/output/terminal.hpp"
#include "schema/json/wire.hpp"
#include "system/errors.hpp"

namespace crosstune::cli {
namespace {

struct AliasOptions {
    Query query;
    bool undo = false;
    ConnectionOptions connection;
};

ExitCode run(const AliasOptions& options, const std::stop_token& stop) {
    const std::string& alias = options.query.at("alias");
    const std::string& platform = options.query.at("platform");
    if (options.undo != platform.empty()) {
        throw InputError("give an ALIAS with its PLATFORM, or else with --undo");
    }
    options.connection.connect(true)->call(
        {options.undo ? "DELETE" : "POST", make_target("/v1/aliases", options.query)}, stop);
    print(options.connection.json ? encode(options.query, 2)
          : options.undo          ? alias + " is no longer an alias"
                                  : alias + " now means " + platform);
    return ExitCode::done;
}

} // namespace

Subcommand alias_command() {
    const auto o = std::make_shared<AliasOptions>();
    return {
        Topic::data, "alias", "Join two spellings of one platform",
        o->connection.after(
            {{"ALIAS", "", "The other spelling; what was imported under it moves over",
              &o->query["alias"], true},
             {"PLATFORM", "", "The name to keep", &o->query["platform"]},
             {"--undo", "", "Make ALIAS a platform of its own again, with its results", &o->undo}}),
        [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
