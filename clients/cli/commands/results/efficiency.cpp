#include "clients/cli/options/connection.hpp"
#include "clients/cli/views/views.hpp"
#include "schema/json/wire.hpp"
#include "schema/protocol/fetch.hpp"

namespace crosstune::cli {
namespace {

struct EfficiencyOptions {
    std::string application;
    std::string problem;
    std::string baseline;
    std::string work;
    std::vector<std::string> implementations;
    std::vector<std::string> peaks;
    ConnectionOptions connection;
};

ExitCode run(const EfficiencyOptions& options, const std::stop_token& stop) {
    const Query query{{"application", options.application},
                      {"problem", options.problem},
                      {"baseline", options.baseline},
                      {"work", options.work},
                      {"implementations", join(options.implementations, ",")},
                      {"peaks", join(options.peaks, ";")}};
    const auto report =
        fetch<EfficiencyReport>(*options.connection.connect(), "/v1/efficiency", query, stop);
    options.connection.json ? print(encode(report, 2)) : print(efficiency_document(report));
    return ExitCode::done;
}

} // namespace

Subcommand efficiency_command() {
    const auto o = std::make_shared<EfficiencyOptions>();
    return {Topic::portability, "efficiency",
            "Score an application's implementations against each other, or against the hardware",
            o->connection.after(
                {{"APPLICATION", "", "Or the name of one of its kernels", &o->application, true},
                 {"--problem", "n=1,m=2", "Sizes in place of the kernels' own", &o->problem},
                 {"--baseline", "B",
                  "best (the default), known, roofline, peak, or KERNEL[,KERNEL]", &o->baseline},
                 {"--implementation", "KERNEL", "Compare only this one; repeatable",
                  &o->implementations},
                 {"--peak", "DEVICE:bandwidth=200,fp64=900", "In GB/s and GFLOP/s; repeatable",
                  &o->peaks},
                 {"--work", "bytes=2e8,fp32=1.4e11", "Of one call, for kernels that declare none",
                  &o->work}}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
