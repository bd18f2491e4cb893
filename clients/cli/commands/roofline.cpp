#include "clients/cli/sweep_session.hpp"
#include "clients/cli/views.hpp"
#include "schema/wire.hpp"

namespace crosstune {

/// Compiled in from kernels/probes.
const Files& probe_files();

namespace cli {
namespace {

struct RooflineOptions {
    std::vector<std::string> platforms;
    bool stored = false;
    ConnectionOptions connection;
    NodeOptions node;
};

/// Returns whether every probe has a best on every platform.
bool sweep_probes(const RooflineOptions& options, const std::stop_token& stop) {
    bool complete = true;
    for (const auto& [path, content] : probe_files()) {
        if (!path.ends_with(".json")) {
            continue;
        }
        note("measuring " + path.substr(0, path.find('.')));
        SweepSession session(options.connection, options.node, stop);
        SweepRequest request{.platforms = options.platforms};
        request.bundle = Bundle{path, probe_files()};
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
    const bool complete = options.stored || sweep_probes(options, stop);
    const auto report =
        decode<RooflineReport>(options.connection.connect()->call({"GET", "/v1/roofline"}, stop));
    if (report.devices.empty()) {
        throw NotFound("no roofline has been measured");
    }
    options.connection.json ? print(encode(report, 2)) : print(roofline_document(report));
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
                 o->node.config_option(),
                 o->node.state_option()}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace cli
} // namespace crosstune
