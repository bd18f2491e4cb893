#include "clients/cli/connection.hpp"
#include "clients/cli/views.hpp"
#include "schema/wire.hpp"

namespace crosstune::cli {
namespace {

struct MatrixOptions {
    std::string kernel;
    std::string problem;
    ConnectionOptions connection;
};

ExitCode run(const MatrixOptions& options, const std::stop_token& stop) {
    const Query query{{"kernel", kernel_reference(options.kernel)}, {"problem", options.problem}};
    const auto matrix = decode<MatrixReport>(
        options.connection.connect()->call({"GET", make_target("/v1/matrix", query)}, stop));
    if (options.connection.json) {
        print(encode(matrix, 2));
    }
    if (matrix.platforms.empty()) {
        throw NotFound(
            title_of(matrix.kernel, matrix.version, matrix.problem) +
            " has no best on any platform; `crosstune kernels` lists the problems that were swept");
    }
    if (!options.connection.json) {
        print_matrix(matrix);
    }
    return ExitCode::done;
}

} // namespace

Subcommand matrix_command() {
    const auto o = std::make_shared<MatrixOptions>();
    return {"matrix", "Show what each platform loses with another's best settings",
            o->connection.after(
                {{"KERNEL", "", "NAME, NAME@HASH, or a kernel's folder", &o->kernel, true},
                 {"--problem", "n=1,m=2", "Sizes in place of the kernel's own", &o->problem}}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
