#include "clients/cli/options/best_look_up.hpp"
#include "clients/cli/options/connection.hpp"
#include "clients/cli/views/settings_formats.hpp"
#include "clients/cli/views/views.hpp"
#include "schema/json/wire.hpp"
#include "system/file.hpp"
#include "tuner/lookup/look_up.hpp"

#include <fmt/core.h>

namespace crosstune::cli {
namespace {

struct BestOptions {
    SelectionOptions selection;
    std::string platform;
    std::string backend;
    std::string limits;
    std::string settings_file;
    std::string format;
    std::string prefix;
    std::string within;
    ConnectionOptions connection;
};

std::string match_text(const LookUpReport& best) {
    if (best.match == Match::by_default) {
        return "default: nothing that was measured of this version serves here; `crosstune sweep` "
               "finds a best";
    }
    std::string text = to_text(best.match);
    if (best.match != Match::exact && best.match != Match::runner_up) {
        text += ", from " + lookup::origin_text(best);
    }
    if (const auto age = lookup::age_s(best.measured_at.value_or(""))) {
        constexpr double day_s = 86400;
        text +=
            fmt::format(", measured {}{}", *best.measured_at,
                        *age < 2 * day_s ? "" : fmt::format(" ({:.0f} days ago)", *age / day_s));
    }
    return text;
}

std::string loss_text(const LookUpReport& best) {
    if (!best.expected_loss) {
        return "unknown: too little was measured to tell";
    }
    const std::string trials =
        fmt::format(" (at worst {:.0f}%, in {} with results left out)",
                    100 * best.worst_loss.value_or(0), counted(best.trials, "trial"));
    return fmt::format("{:.0f}% expected{}", 100 * *best.expected_loss,
                       best.trials > 0 ? trials : "");
}

/// As a shell takes them, from the kernel's folder.
void print_command(const FilledLines& lines) {
    const auto print_line = [&](std::string text, const std::vector<std::string>& words) {
        for (const auto& [name, value] : lines.environment) {
            text += " " + name + "=" + shell_word(value);
        }
        for (const std::string& word : words) {
            text += " " + shell_word(word);
        }
        print(text);
    };
    for (const std::vector<std::string>& line : lines.build) {
        print_line("  build    ", line);
    }
    print_line("  run      ", lines.run);
}

void print_best(const LookUpReport& best) {
    print(
        fmt::format("{} on {}", title_of(best.kernel, best.version, best.problem), best.platform));
    print("  settings  " + (best.settings.empty() ? "(no parameters)" : to_text(best.settings)));
    if (best.command) {
        print_command(*best.command);
    }
    print("  match     " + match_text(best));
    if (best.match != Match::exact) {
        print("  loss      " + loss_text(best));
    }
    if (!best.time_ns) {
        return;
    }
    const auto& interval = best.time_interval_ns;
    print("  time      " + time_text(*best.time_ns) +
          (interval ? fmt::format(" (95%: {} to {})", time_text(interval->low),
                                  time_text(interval->high))
                    : ""));
    if (best.gain) {
        print("  gain      " + gain_text(best.gain, best.gain_interval) + " over the default");
    }
    if (best.conversion) {
        print("  convert   " + conversion_text(*best.conversion));
    }
    if (best.application) {
        print_application(*best.application, best.kernel);
        return;
    }
    for (const Settings& tie : best.near_ties) {
        print("  near-tie  " + to_text(tie));
    }
    if (best.recheck) {
        print("  software  " + outcome_text(*best.recheck));
        for (const std::string& change : best.recheck->changes) {
            print("  changed   " + change);
        }
    }
    if (best.disturbed_samples > 0) {
        print(fmt::format("  disturbed {} of its samples, by a busy or throttled device",
                          best.disturbed_samples));
    }
    print_further_table(front_rows(best.front));
    if (best.verified_by == "none") {
        print("  verified  not at all: no output was compared");
    }
    if (best.verified_by == "default") {
        print("  verified  only against the default settings' output, which is weaker than a "
              "reference");
    }
}

LookUpReport ask_server(Transport& server, Query query, const std::stop_token& stop) {
    if (!query.at("platform").empty()) {
        return look_up_best(server, query, stop);
    }
    const std::string target = make_target(
        "/v1/export",
        {{"kernel", query["kernel"]}, {"manifest", query["manifest"]}, {"format", "settings"}});
    LookUpReport best = look_up_in_file(server.call({"GET", target}, stop), "the server", query);
    if (best.match != Match::exact && query["within"].empty()) {
        return best;
    }
    query["platform"] = best.platform; // Only the server has the times.
    const LookUpReport timed = look_up_best(server, query, stop);
    // It does not know this node's limits, which may have ruled its best out.
    return timed.settings == best.settings || !query["within"].empty() ? timed : best;
}

LookUpReport find_best(const BestOptions& options, const std::stop_token& stop) {
    Query query{{"platform", options.platform},
                {"backend", options.backend},
                {"limits", options.limits},
                {"within", options.within}};
    if (!options.settings_file.empty()) {
        if (!options.within.empty()) {
            throw InputError("--within needs the energies, which a settings file does not have");
        }
        query.merge(options.selection.query());
        return look_up_in_file(read_file(options.settings_file), options.settings_file, query);
    }
    const auto server = options.connection.connect();
    std::string remark;
    query.merge(options.selection.query(*server, stop, &remark));
    LookUpReport best = ask_server(*server, query, stop);
    check_node_files(best);
    if (!remark.empty()) {
        best.note = best.note ? *best.note + "; " + remark : remark;
    }
    return best;
}

ExitCode run(const BestOptions& options, const std::stop_token& stop) {
    if (!options.format.empty() && options.connection.json) {
        throw InputError("give --format or --json, not both");
    }
    const LookUpReport best = find_best(options, stop);
    if (!options.format.empty()) {
        deliver(settings_text(best, parse_enum<SettingsFormat>(options.format), options.prefix),
                "");
        if (best.match != Match::exact) {
            note(match_text(best));
        } else if (best.stale) {
            note(outcome_text(*best.recheck) + ": " + join(best.recheck->changes, "; "));
        }
    } else if (options.connection.json) {
        print(encode(best, 2));
    } else {
        print_best(best);
    }
    return ExitCode::done;
}

} // namespace

Subcommand best_command() {
    const auto o = std::make_shared<BestOptions>();
    return {Topic::tuning, "best", "Show a kernel's best settings on a platform",
            o->connection.after(
                {o->selection.kernel_option(),
                 {"--platform", "P", "A name, part of one, or a compiler (default: this node)",
                  &o->platform},
                 o->selection.problem_option(),
                 {"--within", "5%",
                  "The settings with the least energy within this much of the fastest", &o->within},
                 {"--format", "env|defines|cmake",
                  "Only the settings, for a job script, a compiler or CMake", &o->format},
                 {"--prefix", "TEXT", "With --format, goes before each name", &o->prefix},
                 {"--settings", "FILE", "Answer from a file of `export --format settings`",
                  &o->settings_file},
                 {"--backend", "openmp|openmp_target|cuda|hip|opencl",
                  "Of a platform that is not known", &o->backend},
                 {"--limits", "threads=256",
                  "The device's: threads, shared_bytes, block_x, grid_x and so on", &o->limits}}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
