// Results in other tools' file formats, read and written as streams. See docs/importing.md.
#pragma once

#include "schema/columns.hpp"
#include "schema/measurement.hpp"
#include "schema/platform.hpp"

#include <functional>
#include <memory>

namespace crosstune::exchange {

/// What results are ranked by.
struct ResultObjective {
    /// Empty for the time.
    std::string name;
    bool higher_is_better = false;

    [[nodiscard]] bool is_time() const { return name.empty(); }
    /// Lower is better, and a ratio of costs is a ratio of performance.
    [[nodiscard]] double cost(double time_ns, double value) const {
        return is_time() ? time_ns : higher_is_better ? 1 / value : value;
    }
    bool operator==(const ResultObjective&) const = default;
};

/// One measurement as a file states it.
struct ResultRow {
    /// Empty if the file does not say.
    std::string kernel;
    /// Empty if the file does not say.
    std::string platform;
    /// x, y, z for Kernel Tuner and wisdom sizes; m, n, k for CLBlast; empty if unknown.
    Problem problem;
    std::optional<Backend> backend;
    Settings settings;
    Status status = Status::ok;
    /// The time that the file states, never recomputed. Finite, and above 0 when `ok`, unless
    /// the row has another objective and no time.
    double time_ns = 0;
    /// May be empty. All are finite and above 0.
    std::vector<double> samples_ns;
    /// The file's own failure kind, such as "RuntimeFailedConfig".
    std::string message;
    /// 0 if unknown.
    std::int64_t measured_at_ms = 0;
    /// The time unit that the file used: "ns", "us", "ms" or "s".
    std::string unit;
    /// It says nothing in a row that failed.
    ResultObjective objective;
    /// Finite and above 0 when `ok`, unless the objective is the time.
    double objective_value = 0;

    /// Of a row that is `ok`.
    [[nodiscard]] double cost() const { return objective.cost(time_ns, objective_value); }
};

/// What is known of a file once all its rows are read.
struct ReadSummary {
    /// Its name in the table of formats, such as "t4" or "csv".
    std::string format;
    std::int64_t rows = 0;
    /// Each starts with the file's name.
    std::vector<std::string> warnings;
    std::vector<ColumnUse> columns;
};

/// Fills the start of the buffer and says how much of it. Returns 0 at the end.
using ByteSource = std::function<std::size_t(char* buffer, std::size_t size)>;

/// Recognises the format from the content, plain or gzipped, and gives each row to `sink`; the row
/// is valid only during that call. `choices` outrank what the file suggests. Throws InputError,
/// starting with `name`, possibly after some rows were given. What `source` and `sink` throw passes
/// through unchanged.
ReadSummary read_results(const ByteSource& source, const std::string& name,
                         const std::function<void(const ResultRow&)>& sink,
                         const std::vector<ColumnUse>& choices = {});

/// The tools whose files are read, for the help.
std::vector<std::string> imported_tools();

/// Writes rows in one format, as they come.
class ResultWriter {
public:
    ResultWriter() = default;
    ResultWriter(const ResultWriter&) = delete;
    ResultWriter& operator=(const ResultWriter&) = delete;
    virtual ~ResultWriter() = default;

    virtual void add(const ResultRow& row) = 0;
    /// Call once, after the last row.
    virtual void finish() = 0;
};

/// Takes the text of a file, part by part.
using ByteSink = std::function<void(std::string_view)>;

/// A format in which results can be written.
struct ExportFormat {
    std::string_view name;
    std::string_view content_type;
    /// `parameter_names` must hold every name in any row's settings; a row may lack some. All
    /// rows must have the same objective.
    std::unique_ptr<ResultWriter> (*make_writer)(const std::vector<std::string>& parameter_names,
                                                 ByteSink out);
};

std::vector<ExportFormat> export_formats();

/// Throws InputError if there is none of that name.
ExportFormat export_format(std::string_view name);

} // namespace crosstune::exchange
