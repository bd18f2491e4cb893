#include "server/queries/matrix.hpp"

#include "server/imports/imported_series.hpp"
#include "server/queries/best.hpp"
#include "tuner/analysis/matrix.hpp"

#include <algorithm>

namespace crosstune {
namespace {

/// The space of imported results is not known, so their largest table stands for it.
void add_searched(Connection& db, const Selection& selection, MatrixReport& matrix) {
    const std::int64_t largest =
        db.integer("SELECT max(visited) FROM series WHERE kernel = ? AND problem = ?",
                   selection.stored.id, to_text(selection.problem));
    std::map<std::string, std::optional<double>> shares;
    for (const Series& series : selection.series) {
        Rows row = db.query("SELECT visited, space FROM series WHERE id = ?", series.id);
        row.next();
        if (const std::int64_t space = selection.stored.is_imported() ? largest : row.integer(1);
            space > 0) {
            shares[series.platform.name] = std::min(row.real(0) / static_cast<double>(space), 1.0);
        }
    }
    for (Cell& cell : matrix.cells) {
        cell.source_searched = shares[cell.source];
        cell.destination_searched = shares[cell.destination];
    }
}

MatrixReport swept_matrix(Connection& db, const Selection& selection) {
    const std::vector<PlatformResults> all_results = load_all_results(db, selection.series);
    MatrixReport matrix = make_matrix(selection.stored.kernel, selection.problem, all_results);
    for (const PlatformResults& results : all_results) {
        if (const auto best = exact_best(selection.stored, selection.problem, results)) {
            matrix.best_time_ns[results.platform.name] = best->time_ns.value();
        }
    }
    return matrix;
}

} // namespace

MatrixReport matrix_of(Connection& db, const Selection& selection) {
    const StoredKernel& stored = selection.stored;
    MatrixReport matrix =
        stored.is_imported() ? imported_matrix(db, selection.series) : swept_matrix(db, selection);
    matrix.kernel = stored.kernel.name;
    matrix.version = stored.version;
    matrix.problem = selection.problem;
    matrix.without_best.insert(matrix.without_best.end(), selection.absent.begin(),
                               selection.absent.end());
    add_searched(db, selection, matrix);
    score_matrix(matrix);
    return matrix;
}

MatrixReport matrix_of_group(Connection& db, const std::string& group,
                             const std::vector<std::string>& platforms) {
    if (group != "suite" && group != "all") {
        throw InputError("kernels: give suite or all");
    }
    std::vector<MatrixReport> parts;
    for (const std::string& name : kernel_names(db)) {
        if (group == "all" || contains(suite_names(), name)) {
            const Selection selection = find_selection(db, name, {}, platforms);
            if (!selection.stored.kernel.roof) {
                parts.push_back(matrix_of(db, selection));
            }
            if (!selection.stored.is_imported() && group == "all" &&
                db.integer("SELECT 1 FROM kernels WHERE name = ? AND version = ?", name,
                           imported_version) != 0) {
                const std::string reference = name + "@" + std::string(imported_version);
                parts.emplace_back(matrix_of(db, find_selection(db, reference, {}, platforms)))
                    .kernel = reference;
            }
        }
    }
    MatrixReport matrix = average_matrices(parts);
    matrix.kernel = group;
    return matrix;
}

} // namespace crosstune
