#include "clients/cli/views/views.hpp"

#include <fmt/core.h>

#include <cmath>

namespace crosstune::cli {
namespace {

constexpr std::size_t failures_shown_per_status = 5;

std::string duration_text(double seconds) {
    return seconds < 100    ? fmt::format("{:.0f} s", std::ceil(seconds))
           : seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                            : fmt::format("{:.1f} h", seconds / 3600);
}

std::string rate_text(const SweepResult& result) {
    std::vector<std::string> rates;
    if (result.bytes_per_second) {
        rates.push_back(fmt::format("{:.1f} GB/s", *result.bytes_per_second / 1e9));
    }
    if (result.flops_per_second && *result.flops_per_second > 0) {
        rates.push_back(fmt::format("{:.1f} GFLOP/s", *result.flops_per_second / 1e9));
    }
    return rates.empty() ? "" : " (" + join(rates) + ")";
}

std::string counts_text(const SweepResult& result) {
    std::vector<std::string> counts;
    for (const std::string& status : names_of_values(Status{})) {
        if (result.counts.contains(status)) {
            counts.push_back(fmt::format("{} {}", result.counts.at(status), status));
        }
    }
    return fmt::format("{} of {} settings: {}{}", visited(result), to_text(result.space),
                       join(counts),
                       result.reused > 0 ? fmt::format(" ({} already known)", result.reused) : "");
}

std::string rerun_command(const std::string& command, const SweepResult& result,
                          const Failure& failure) {
    std::string text = command + " --platform " + shell_word(result.platform);
    text += result.problem.empty() ? "" : " --problem " + to_text(result.problem);
    for (const auto& [name, value] : failure.settings) {
        text += " --only " + shell_word(name + "=" + to_text(value));
    }
    return text + " --retry-failed";
}

void print_message(const std::string& message, std::size_t most_lines) {
    std::vector<std::string> lines = split(message, '\n');
    lines.resize(std::min(lines.size(), most_lines));
    print("      " + join(lines, "\n      "));
}

void print_failures(const SweepResult& result, const std::string& command) {
    std::map<Status, std::size_t> shown;
    for (const Failure& failure : result.failures) {
        const std::size_t place = ++shown[failure.status];
        if (place > failures_shown_per_status) {
            continue;
        }
        print(fmt::format("    {}: {}", to_text(failure.status), to_text(failure.settings)));
        print_message(failure.message, !result.settings && place == 1    ? 12
                                       : failure.status == Status::crash ? 3
                                                                         : 1);
        if (failure.status == Status::crash || failure.status == Status::timeout) {
            print("      run it again: " + rerun_command(command, result, failure));
        }
    }
    for (const auto& [status, count] : shown) {
        const auto all = static_cast<std::size_t>(result.counts.at(to_text(status)));
        if (all > failures_shown_per_status) {
            print(fmt::format("    {}: and {} more", to_text(status),
                              all - failures_shown_per_status));
        }
    }
}

/// Only what differs from the default.
std::string best_text(const SweepResult& result) {
    const Settings& changed = result.changed.value_or(*result.settings);
    return result.settings->empty() ? "(no parameters)"
           : changed.empty()        ? "the default"
                                    : to_text(changed) + (changed.size() < result.settings->size()
                                                              ? ", and otherwise the default"
                                                              : "");
}

void print_result(const SweepResult& result, const std::string& name, const std::string& command) {
    print("\n" + result.platform);
    if (const auto& report = result.application; report && result.time_ns) {
        print("  time     " + time_text(*result.time_ns));
        if (report->kept) {
            print(fmt::format("  gain     {} over the default, {}",
                              gain_text(result.gain, result.gain_interval),
                              time_text(result.default_time_ns.value_or(0))));
        }
        print(fmt::format("  runs     {} to tune, and {} to time the whole", report->tuning_runs,
                          report->timing_runs));
        print_application(*report, name);
        return;
    }
    if (result.settings && result.time_ns) {
        print("  best     " + best_text(result));
        print("  time     " + time_text(*result.time_ns) + rate_text(result));
        if (result.objective_value) {
            print(fmt::format("  {:<8} {:.4g}{}", result.objective, *result.objective_value,
                              result.objective == "energy" ? " J" : ""));
        }
        print("  gain     " +
              (result.changed && result.changed->empty() ? "none: no setting beats the default"
               : result.default_time_ns                  ? fmt::format("{} over the default, {}",
                                                                       gain_text(result.gain, result.gain_interval),
                                                                       time_text(*result.default_time_ns))
                                                         : "unknown, since the default failed"));
        if (result.conversion) {
            print("  convert  " + conversion_text(*result.conversion));
        }
        if (const auto& earlier = result.earlier) {
            print(fmt::format(
                "  before   {} with {}@{}, timed apart; `crosstune compare` times both in turns",
                time_text(earlier->time_ns), name, earlier->version.substr(0, 8)));
        }
    } else if (result.phase == "profiled") {
        print("  profiled " + to_text(result.planned) + " settings");
        return;
    } else if (result.error) {
        print("  failed");
        print_message(*result.error, 12);
    } else {
        print(result.state == JobState::done ? "  no best: no variant was correct"
                                             : "  not finished: " + to_text(result.state));
    }
    if (visited(result) > 0) {
        print("  tried    " + counts_text(result) +
              (result.stalled ? "; stopped for want of progress" : ""));
    }
    if (!result.learned_from.empty()) {
        print("  learned  from " + join(result.learned_from, "; "));
    }
    print_failures(result, command);
    print_further_table(front_rows(result.front));
}

} // namespace

std::string title_of(const std::string& kernel, const std::string& version,
                     const Problem& problem) {
    return trim(fmt::format("{}@{} {}", kernel, version.substr(0, 8), to_text(problem)));
}

std::string gain_text(std::optional<double> gain, std::optional<Interval> interval) {
    return gain && interval ? fmt::format("{:.2f}x (95%: {:.2f} to {:.2f})", *gain, interval->low,
                                          interval->high)
                            : "unknown";
}

std::string conversion_text(const ConversionCost& cost) {
    const std::string once =
        time_text(cost.time_ns) + " from and to row-major, apart from the time";
    if (!cost.row_major_time_ns) {
        return once + "; no row-major variant was measured";
    }
    const std::string verdict = cost.pays_after_calls
                                    ? "pays after " + counted(*cost.pays_after_calls, "call")
                                    : "never pays";
    return fmt::format(
        "{}; {} (row-major takes {}{})", once, verdict, time_text(*cost.row_major_time_ns),
        cost.pays_after_calls ? ""
                              : " with " + to_text(cost.row_major_settings.value_or(Settings{})));
}

std::vector<TableRow> front_rows(const std::vector<FrontPoint>& front) {
    std::vector<TableRow> rows{{"time", "over the fastest", "energy", "saved", "settings"}};
    for (const FrontPoint& point : front) {
        rows.push_back({time_text(point.time_ns),
                        fmt::format("{:.1f}%", 100 * (point.time_ns / front[0].time_ns - 1)),
                        fmt::format("{:.3g} J", point.energy_j),
                        fmt::format("{:.1f}%", 100 * (1 - point.energy_j / front[0].energy_j)),
                        to_text(point.settings)});
    }
    return rows;
}

void print_range(const RangeReport& report) {
    const SizeRange& range = report.range;
    print(
        fmt::format("\n{}: {} for {}={}..{}{}, losing at most {:.1f}% at the {} that were measured",
                    report.platform, counted(report.steps.size(), "step"), range.size, range.low,
                    range.high, range.others.empty() ? "" : "," + to_text(range.others),
                    100 * report.worst_loss, counted(report.sizes.size(), "size")));
    std::vector<TableRow> rows{{"  from " + range.size, "settings"}};
    for (const RangeReport::Step& step : report.steps) {
        rows.push_back({"  " + std::to_string(step.from), to_text(step.settings)});
    }
    print(table_document(rows));
}

std::string outcome_text(const Recheck& recheck) {
    if (!recheck.checked_at) {
        return "stale since " + recheck.noticed_at;
    }
    if (!recheck.slowdown) {
        return "checked again " + *recheck.checked_at;
    }
    return fmt::format("slower: {:.2f} times the earlier {}, found {}", *recheck.slowdown,
                       time_text(recheck.earlier_time_ns.value_or(0)), *recheck.checked_at);
}

std::int64_t visited(const Progress& progress) {
    std::int64_t total = 0;
    for (const auto& [status, count] : progress.counts) {
        total += count;
    }
    return total;
}

void show_progress(const SweepReport& sweep, ProgressLine& line) {
    const SweepResult* slowest = nullptr;
    std::size_t ended = 0;
    for (const SweepResult& result : sweep.results) {
        if (result.state == JobState::leased &&
            (slowest == nullptr || result.seconds_left > slowest->seconds_left)) {
            slowest = &result;
        }
        ended += result.state == JobState::leased || result.state == JobState::queued ? 0 : 1;
    }
    const std::string count = fmt::format("[{}/{}] ", ended, sweep.results.size());
    if (slowest == nullptr || slowest->phase.empty()) {
        const bool crossing = ended == sweep.results.size();
        line.show(count +
                      (crossing ? "cross-applying on " + join(sweep.cross_applying) : "starting"),
                  "");
        return;
    }
    std::string detail = slowest->phase == "searching"
                             ? fmt::format(" {}/{}", visited(*slowest), to_text(slowest->planned))
                             : "";
    if (const auto& report = slowest->application) {
        detail = fmt::format(", run {}", report->tuning_runs + report->timing_runs + 1);
    }
    detail += slowest->fastest_ns ? ", best so far " + time_text(*slowest->fastest_ns) : "";
    detail += slowest->seconds_left ? ", " + duration_text(*slowest->seconds_left) + " left" : "";
    line.show(fmt::format("{}{}: {}", count, slowest->platform, slowest->phase), detail);
}

void print_sweep(const SweepReport& sweep, const std::string& kernel,
                 const std::string& arguments) {
    const Problem* problem = nullptr;
    for (const SweepResult& result : sweep.results) {
        if (problem == nullptr || *problem != result.problem) {
            print((problem == nullptr ? "" : "\n") +
                  title_of(sweep.kernel, sweep.version, result.problem));
            problem = &result.problem;
        }
        print_result(result, sweep.kernel, "crosstune sweep " + shell_word(kernel) + arguments);
    }
    if (sweep.verified_by == "none") {
        print("\nNot verified: no output was compared, so a wrong variant can be the best.");
    }
    if (sweep.verified_by == "default" && !sweep.results.empty() &&
        !sweep.results.front().application) {
        print("\nWeaker verification: outputs were compared with the default settings' own, so a "
              "fault\n"
              "that all variants share would pass. Give \"verify\" a reference to rule that out.");
    }
}

} // namespace crosstune::cli
