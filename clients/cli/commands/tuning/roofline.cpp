#include "clients/cli/options/figure_option.hpp"
#include "clients/cli/sweeps/probes.hpp"
#include "clients/cli/sweeps/sweep_session.hpp"
#include "clients/cli/views/views.hpp"
#include "schema/json/wire.hpp"
#include "schema/protocol/fetch.hpp"

namespace crosstune::cli {
namespace {

struct RooflineOptions {
    std::vector<std::string> platforms;
    bool stored = false;
    FigureOption figure;
    ConnectionOptions connection;
    NodeOptions node;
};

/// Returns whether every probe has a best on every platform.
bool sweep_probes(const RooflineOptions& options, const std::stop_token& stop) {
    bool complete = true;
    for (const package::Package& probe : roofline_probes()) {
        note("measuring " + probe.kernel.name);
        SweepSession session(options.connection, options.node, stop);
        SweepRequest request{.platforms = options.platforms};
        request.bundle = probe.bundle;
        const SweepReport sweep =
            session.finish(session.submit({"POST", "/v1/sweeps", encode(request)}));
        if (sweep.state != SweepState::done) {
            note("that did not succeed everywhere; see `crosstune status " +
                 std::to_string(sweep.id) + "`");
            complete = false;
        }
    }
    return complete;
}

ExitCode run(const RooflineOptions& options, const std::stop_token& stop) {
    options.figure.check();
    const bool complete = options.stored || sweep_probes(options, stop);
    const auto server = options.connection.connect();
    const auto report = fetch<RooflineReport>(*server, "/v1/roofline", {}, stop);
    if (report.devices.empty()) {
        throw NotFound("no roofline has been measured");
    }
    options.connection.json ? print(encode(report, 2)) : print(roofline_document(report));
    if (!options.figure.path.empty()) {
        options.figure.write(
            figures::roofline_figure(report, fetch<RatesReport>(*server, "/v1/rates", {}, stop)));
    }
    return complete ? ExitCode::done : ExitCode::failed;
}

} // namespace

Subcommand roofline_command() {
    const auto o = std::make_shared<RooflineOptions>();
    return {Topic::portability, "roofline", "Have agents measure bandwidth and FP32 and FP64 rates",
            o->connection.after(
                {{"--platform", "P", "Measure only here; repeatable (default: all with an agent)",
                  &o->platforms},
                 {"--stored", "", "Only show what was measured before", &o->stored},
                 o->figure.option(),
                 o->node.config_option(),
                 o->node.state_option()}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
