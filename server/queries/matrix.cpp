#include "server/queries/matrix.hpp"

#include "server/imports/imported_series.hpp"
#include "server/queries/best.hpp"
#include "tuner/analysis/matrix.hpp"

#include <algorithm>

namespace crosstune {
namespace {

/// The space of imported results is not known, so their largest table stands for it.
void add_searched(Connection& db, const Subject& subject, MatrixReport& matrix) {
    const std::int64_t largest =
        db.integer("SELECT max(visited) FROM series WHERE kernel = ? AND problem = ?",
                   subject.stored.id, to_text(subject.problem));
    std::map<std::string, std::optional<double>> shares;
    for (const Series& series : subject.series) {
        Rows row = db.query("SELECT visited, space FROM series WHERE id = ?", series.id);
        row.next();
        if (const std::int64_t space = subject.stored.is_imported() ? largest : row.integer(1);
            space > 0) {
            shares[series.platform.name] = std::min(row.real(0) / static_cast<double>(space), 1.0);
        }
    }
    for (Cell& cell : matrix.cells) {
        cell.source_searched = shares[cell.source];
        cell.destination_searched = shares[cell.destination];
    }
}

MatrixReport swept_matrix(Connection& db, const Subject& subject) {
    const std::vector<Standing> standings = load_standings(db, subject.series);
    MatrixReport matrix = make_matrix(subject.stored.kernel, subject.problem, standings);
    for (const Standing& standing : standings) {
        if (const auto best = exact_best(subject.stored, subject.problem, standing)) {
            matrix.best_time_ns[standing.platform.name] = best->time_ns.value();
        }
    }
    return matrix;
}

} // namespace

MatrixReport matrix_of(Connection& db, const Subject& subject) {
    const StoredKernel& stored = subject.stored;
    MatrixReport matrix =
        stored.is_imported() ? imported_matrix(db, subject.series) : swept_matrix(db, subject);
    matrix.kernel = stored.kernel.name;
    matrix.version = stored.version;
    matrix.problem = subject.problem;
    matrix.without_best.insert(matrix.without_best.end(), subject.absent.begin(),
                               subject.absent.end());
    add_searched(db, subject, matrix);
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
            const Subject subject = find_subject(db, name, {}, platforms);
            if (!subject.stored.kernel.roof) {
                parts.push_back(matrix_of(db, subject));
            }
            if (!subject.stored.is_imported() && group == "all" &&
                db.integer("SELECT 1 FROM kernels WHERE name = ? AND version = ?", name,
                           imported_version) != 0) {
                const std::string reference = name + "@" + std::string(imported_version);
                parts.emplace_back(matrix_of(db, find_subject(db, reference, {}, platforms)))
                    .kernel = reference;
            }
        }
    }
    MatrixReport matrix = average_matrices(parts);
    matrix.kernel = group;
    return matrix;
}

} // namespace crosstune
