#include "clients/cli/options/figure_option.hpp"
#include "clients/cli/sweeps/advice_options.hpp"

namespace crosstune::cli {
namespace {

struct PortableOptions : AdviceOptions {
    FigureOption figure;
};

ExitCode run(const PortableOptions& options, const std::stop_token& stop) {
    options.figure.check();
    const auto portable = options.ask<PortableReport>("/v1/portable", {}, stop);
    options.connection.json ? print(encode(portable, 2)) : print(portable_document(portable));
    if (!options.figure.path.empty()) {
        const auto server = options.connection.connect();
        const Query query = options.selection.query(*server, stop);
        options.figure.write(figures::cascade_figure(
            portable, fetch<MatrixReport>(*server, "/v1/matrix", query, stop)));
    }
    return portable.by_mean ? ExitCode::done : ExitCode::failed;
}

} // namespace

Subcommand portable_command() {
    const auto o = std::make_shared<PortableOptions>();
    return {Topic::portability, "portable",
            "Find settings that do well on several platforms at once",
            o->after({o->selection.platforms_option(), o->figure.option()}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
