#include "clients/cli/sweeps/advice_options.hpp"

namespace crosstune::cli {
namespace {

ExitCode run(const AdviceOptions& options, const std::stop_token& stop) {
    const auto portable = options.ask<PortableReport>("/v1/portable", {}, stop);
    options.connection.json ? print(encode(portable, 2)) : print(portable_document(portable));
    return portable.by_mean ? ExitCode::done : ExitCode::failed;
}

} // namespace

Subcommand portable_command() {
    const auto o = std::make_shared<AdviceOptions>();
    return {Topic::portability, "portable",
            "Find settings that do well on several platforms at once",
            o->after({o->selection.platforms_option()}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
