#include "server/queries/portability/matrix.hpp"

#include "server/queries/portability/application_matrix.hpp"
#include "server/queries/results/series_results.hpp"
#include "tuner/analysis/matrix.hpp"

#include <algorithm>

namespace crosstune::queries {

MatrixReport matrix_of(store::Connection& db, const Selection& selection) {
    std::vector<std::unique_ptr<SeriesResults>> results;
    std::vector<const analysis::ComparisonRule*> rules;
    std::map<std::string, std::optional<double>> searched;
    for (const store::Series& series : selection.series) {
        rules.push_back(results.emplace_back(results_of(db, selection.stored, series)).get());
        if (const auto space = static_cast<double>(results.back()->space_size()); space > 0) {
            const auto visited = db.integer("SELECT visited FROM series WHERE id = ?", series.id);
            searched[series.platform.name] = std::min(static_cast<double>(visited) / space, 1.0);
        }
    }
    MatrixReport matrix = analysis::make_matrix(rules);
    matrix.kernel = selection.stored.kernel.name;
    matrix.version = selection.stored.version;
    matrix.problem = selection.problem;
    std::ranges::copy(selection.absent, std::back_inserter(matrix.without_best));
    for (Cell& cell : matrix.cells) {
        cell.source_searched = searched[cell.source];
        cell.destination_searched = searched[cell.destination];
    }
    if (is_application(selection.stored.kernel)) {
        weigh_regions(db, selection, matrix);
    }
    return matrix;
}

MatrixReport matrix_of_group(store::Connection& db, const std::string& group,
                             const std::vector<std::string>& platforms) {
    if (group != "suite" && group != "all") {
        throw InputError("kernels: give suite or all");
    }
    std::vector<MatrixReport> parts;
    for (const std::string& name : store::kernel_names(db)) {
        if (group == "all" || contains(package::suite_names(), name)) {
            const Selection selection = find_selection(db, name, {}, platforms);
            if (!selection.stored.kernel.roof && !is_region(selection.stored.kernel)) {
                parts.push_back(matrix_of(db, selection));
            }
            // A name that was both swept and imported counts twice.
            if (group == "all" &&
                db.integer("SELECT 1 FROM kernels WHERE name = ? AND version = ? AND id <> ?", name,
                           imported_version, selection.stored.id) != 0) {
                const std::string reference = name + "@" + std::string(imported_version);
                parts.emplace_back(matrix_of(db, find_selection(db, reference, {}, platforms)))
                    .kernel = reference;
            }
        }
    }
    MatrixReport matrix = analysis::average_matrices(parts);
    matrix.kernel = group;
    return matrix;
}

} // namespace crosstune::queries
