#include "server/queries/results/imported_results.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/results/imported_objective.hpp"
#include "server/queries/results/series_results.hpp"
#include "system/dates.hpp"

namespace crosstune::queries {
namespace {

/// Fewer give no 95% interval.
constexpr std::size_t least_samples = 6;

std::vector<std::string> names_lacking(const Settings& settings, const Settings& other) {
    std::vector<std::string> names = keys_of(settings);
    std::erase_if(names, [&other](const std::string& name) { return other.contains(name); });
    return names;
}

/// The samples' interval for the median, as factors of that median.
std::optional<Interval> spread_of(store::Connection& db, const MeasuredPoint& point) {
    store::Rows row = db.query("SELECT samples_ns FROM measurements WHERE id = ?", point.costed_by);
    row.next();
    const std::vector<double> samples = store::unpack_samples(row.text(0));
    if (point.time_ns <= 0 || samples.size() < least_samples) {
        return std::nullopt;
    }
    const Interval interval = statistics::median_interval(samples);
    return Interval{interval.low / statistics::median(samples),
                    interval.high / statistics::median(samples)};
}

class ImportedResults final : public SeriesResults {
public:
    ImportedResults(store::Connection& db, const store::Series& series) : db_(db), series_(series) {
        platform = series.platform.name;
        store::Rows row = db.query(
            "SELECT json_extract(settings, '$[0]'), time_ns FROM imported_bests WHERE series = ?",
            series.id);
        if (row.next()) {
            best = decode<Settings>(row.text(0));
            best_time_ns = row.real(1) > 0 ? std::optional(row.real(1)) : std::nullopt;
        }
    }

    space::Translation carry(const Settings& settings) const override {
        space::Translation carried{.settings = settings,
                                   .dropped = names_lacking(settings, parameters())};
        for (const std::string& name : carried.dropped) {
            carried.settings.erase(name);
        }
        return carried;
    }

    bool keeps_all_of(const analysis::ComparisonRule& source) const override {
        return keys_of(dynamic_cast<const ImportedResults&>(source).parameters()) ==
               keys_of(parameters());
    }

    analysis::Comparison compare(const std::string& settings, bool details) const override {
        const auto point = find(settings);
        if (!point) {
            return {};
        }
        if (point->status != Status::ok) {
            return analysis::failed_comparison(point->status,
                                               details ? message_of(db_, *point) : "");
        }
        const double ratio = at_best().cost / point->cost;
        return {ratio, details ? interval_of(*point, ratio) : std::nullopt};
    }

    void for_each_near_tie(const std::function<void(const std::string&)>& visit) const override {
        store::Rows ties =
            db_.query("SELECT settings FROM imported_ties WHERE series = ?", series_.id);
        while (ties.next()) {
            visit(ties.text(0));
        }
    }

    analysis::Transfer transfer_from(const analysis::ComparisonRule& source) const override {
        store::Rows row =
            db_.query(R"(
            SELECT efficiency, low, high, tie_low, tie_high, reason FROM imported_cells
            WHERE source = ? AND destination = ? AND efficiency IS NOT NULL)",
                      dynamic_cast<const ImportedResults&>(source).series_.id, series_.id);
        const auto interval = [&row](int low) {
            return row.is_null(low) ? std::nullopt
                                    : std::optional(Interval{row.real(low), row.real(low + 1)});
        };
        analysis::Transfer transfer;
        if (row.next()) {
            transfer = {{row.real(0), interval(1), row.optional_text(5)}, interval(3)};
        } else if (const auto lacking = names_lacking(*best, *source.best); !lacking.empty()) {
            transfer.best.reason = "the source has no value for " + join(lacking) +
                                   ", and imported results have no default";
        }
        return transfer;
    }

    std::optional<BestReport> best_figures() const override {
        store::Rows row =
            db_.query("SELECT settings FROM imported_bests WHERE series = ?", series_.id);
        const auto point = row.next() ? find(encode(*best)) : std::nullopt;
        if (!point) {
            return std::nullopt;
        }
        const auto ranked = decode<std::vector<Settings>>(row.text(0));
        BestReport report{.settings = *best, .time_ns = best_time_ns};
        report.near_ties.assign(ranked.begin() + 1, ranked.end());
        if (const auto spread = spread_of(db_, *point)) {
            report.time_interval_ns = {point->time_ns * spread->low, point->time_ns * spread->high};
        }
        if (const std::int64_t measured_ms = db_.integer(
                "SELECT measured_ms FROM measurements WHERE id = ?", point->costed_by)) {
            report.measured_at = timestamp_text(measured_ms);
        }
        return report;
    }

    std::optional<double> best_objective_cost() const override {
        return objective().is_time() ? std::nullopt : std::optional(at_best().cost);
    }

    std::vector<MeasuredPoint> points() const override {
        return load_points(db_, series_.id, objective(), keep_lowest_cost);
    }

    void fill(analysis::EfficiencyTable& table, std::size_t column) const override {
        for (const MeasuredPoint& point : points()) {
            const bool ok = point.status == Status::ok;
            table.set(column, point.settings, {ok ? at_best().cost / point.cost : 0});
        }
    }

    std::map<std::string, double> ratios(const std::vector<std::string>& wanted) const override {
        std::map<std::string, double> found;
        for (const std::string& settings : wanted) {
            if (const auto ratio = compare(settings, false).ratio) {
                found[settings] = *ratio;
            }
        }
        return found;
    }

    /// Files do not state it, so the largest table of any platform is taken for it.
    std::int64_t space_size() const override {
        return db_.integer("SELECT max(visited) FROM series WHERE kernel = ? AND problem = ?",
                           series_.kernel, to_text(series_.problem));
    }

private:
    std::optional<MeasuredPoint> find(const std::string& settings) const {
        return load_point(db_, series_.id, objective(), keep_lowest_cost, settings);
    }

    /// The two were timed apart, so each end takes the worst of both intervals.
    std::optional<Interval> interval_of(const MeasuredPoint& point, double ratio) const {
        if (point.costed_by == at_best().costed_by) {
            return Interval{1, 1};
        }
        const auto own = spread_of(db_, at_best());
        const auto other = spread_of(db_, point);
        if (!own || !other || !objective().is_time()) {
            return std::nullopt;
        }
        return Interval{ratio * own->low / other->high, ratio * own->high / other->low};
    }

    // These are read on first use, so that a matrix reads no measurement.
    const exchange::ResultObjective& objective() const {
        return objective_ ? *objective_
                          : objective_.emplace(imported_objective(db_, series_.kernel)
                                                   .value_or(exchange::ResultObjective{}));
    }
    const Settings& parameters() const {
        return parameters_ ? *parameters_
                           : parameters_.emplace(imported_parameters(db_, series_.id, *best));
    }
    const MeasuredPoint& at_best() const {
        return at_best_ ? *at_best_ : at_best_.emplace(find(encode(*best)).value());
    }

    store::Connection& db_;
    const store::Series& series_;
    mutable std::optional<exchange::ResultObjective> objective_;
    mutable std::optional<Settings> parameters_;
    mutable std::optional<MeasuredPoint> at_best_;
};

} // namespace

std::unique_ptr<SeriesResults> imported_results(store::Connection& db,
                                                const store::Series& series) {
    return std::make_unique<ImportedResults>(db, series);
}

Settings imported_parameters(store::Connection& db, std::int64_t series, Settings known) {
    store::Rows rows = db.query(
        "SELECT name, min(setting) FROM imported_values WHERE series = ? GROUP BY name", series);
    while (rows.next()) {
        if (!known.contains(rows.text(0))) {
            known.merge(decode<Settings>(rows.text(1)));
        }
    }
    return known;
}

void keep_lowest_cost(MeasuredPoint& point, const MeasuredPoint& later) {
    if (later.status == Status::ok && (point.cost == 0 || later.cost < point.cost)) {
        point.time_ns = later.time_ns;
        point.cost = later.cost;
        point.costed_by = later.costed_by;
    }
    if (point.status != Status::wrong_result &&
        (later.status == Status::wrong_result || later.latest_ms >= point.latest_ms)) {
        point.status = later.status;
        point.latest = later.latest;
        point.latest_ms = later.latest_ms;
    }
}

} // namespace crosstune::queries
