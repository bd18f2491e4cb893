#include "clients/cli/options/connection.hpp"
#include "clients/cli/options/figure_option.hpp"
#include "clients/cli/views/views.hpp"
#include "schema/json/wire.hpp"

namespace crosstune::cli {
namespace {

struct MatrixOptions {
    SelectionOptions selection;
    bool suite = false;
    bool all = false;
    FigureOption figure;
    ConnectionOptions connection;
};

ExitCode run(const MatrixOptions& options, const std::stop_token& stop) {
    const bool group = options.suite || options.all;
    if (group == !options.selection.kernel.empty() ||
        (group && !options.selection.problem.empty())) {
        throw InputError(
            "give a KERNEL, or else --suite or --all, which take each kernel's own problem");
    }
    options.figure.check();
    const auto server = options.connection.connect();
    Query query = options.selection.query(*server, stop);
    query["kernels"] = options.all ? "all" : options.suite ? "suite" : "";
    const std::string body = server->call({"GET", make_target("/v1/matrix", query)}, stop);
    // With thousands of cells, decoding and encoding again would take longer than the query.
    if (options.connection.json) {
        print(body);
    }
    if (body.find(R"("platforms":[])") != std::string::npos) {
        throw NotFound("there is no best on any platform; `crosstune kernels` lists the kernels "
                       "and their problems");
    }
    if (!options.connection.json) {
        print(matrix_document(decode<MatrixReport>(body)));
    }
    if (!options.figure.path.empty()) {
        options.figure.write(figures::matrix_figure(decode<MatrixReport>(body)));
    }
    return ExitCode::done;
}

} // namespace

Subcommand matrix_command() {
    const auto o = std::make_shared<MatrixOptions>();
    return {
        Topic::portability, "matrix", "Show what each platform loses with another's best settings",
        o->connection.after({o->selection.kernel_option(false),
                             o->selection.problem_option(),
                             o->selection.platforms_option(),
                             {"--suite", "", "The mean over the suite's kernels", &o->suite},
                             {"--all", "", "The mean over all kernels in the database", &o->all},
                             o->figure.option()}),
        [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
