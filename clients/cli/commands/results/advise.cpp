#include "clients/cli/sweeps/advice_options.hpp"

namespace crosstune::cli {
namespace {

struct AdviseOptions : AdviceOptions {
    std::string from;
    std::vector<std::string> to;
};

ExitCode run(const AdviseOptions& options, const std::stop_token& stop) {
    const auto advice = options.ask<AdviceReport>(
        "/v1/advice", {{"from", options.from}, {"to", join(options.to, ",")}}, stop);
    options.connection.json ? print(encode(advice, 2)) : print(advice_document(advice));
    return ExitCode::done;
}

} // namespace

Subcommand advise_command() {
    const auto o = std::make_shared<AdviseOptions>();
    return {Topic::portability, "advise",
            "Say whether to keep, switch or retune settings on a move, and why",
            o->after({{"--from", "P", "The platform whose best you have", &o->from, true},
                      {"--to", "P", "The destination; repeatable (default: all others)", &o->to}}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
