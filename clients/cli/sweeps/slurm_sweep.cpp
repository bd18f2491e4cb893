#include "clients/cli/sweeps/slurm_sweep.hpp"

#include "agent/daemon/timed_call.hpp"
#include "clients/cli/options/signals.hpp"
#include "clients/cli/sweeps/sweep_session.hpp"
#include "clients/cli/views/views.hpp"
#include "clients/node/locations.hpp"
#include "clients/slurm/detached.hpp"
#include "clients/slurm/slurm_tools.hpp"
#include "schema/protocol/fetch.hpp"
#include "schema/reports/tokens.hpp"
#include "system/errors.hpp"
#include "system/hash.hpp"

#include <fmt/core.h>

#include <csignal>

namespace crosstune::cli {
namespace {

namespace fs = std::filesystem;

constexpr Seconds slurm_poll_interval{0.5};
/// For the supervisor to clear the queue. It goes on by itself if that takes longer.
constexpr Seconds shutdown_limit{60};

std::string absolute_or_empty(const std::string& path) {
    return path.empty() ? "" : fs::absolute(path).string();
}

slurm::RunRecord new_record(const SlurmOptions& options, const ConnectionOptions& connection) {
    slurm::RunRecord record{.name = std::string(dedicated_prefix) + random_hex(10),
                            .server = connection.url()};
    for (const std::string& text : options.requests) {
        record.requests.push_back(slurm::parse_node_request(text));
    }
    const double idle_s = parse_real(options.idle_exit).value_or(0);
    const bool in_range = idle_s > 0 && idle_s <= 86400;
    if (!options.idle_exit.empty() && !in_range) {
        throw InputError("--idle-exit: give more than 0 and at most 86400 seconds");
    }
    if (record.server.empty()) {
        record.database =
            fs::weakly_canonical(fs::absolute(node::database_file(connection.database)));
        record.listen = options.listen.empty() ? "0.0.0.0:0" : options.listen;
    } else if (options.listen.empty()) {
        record.ca_file = absolute_or_empty(node::given_or(connection.ca_file, "CROSSTUNE_CA_FILE"));
        record.plain_http = node::allows_plain_http(connection.plain_http);
    } else {
        throw InputError("--listen is for the server that --slurm starts when none is given");
    }
    return record;
}

fs::path folder_for(const slurm::RunRecord& record, const NodeOptions& node,
                    const std::string& identity) {
    FieldHash hash;
    hash.add(identity).add(record.server).add(record.database);
    for (const slurm::NodeRequest& request : record.requests) {
        hash.add(request.text);
    }
    const fs::path state = node.state.empty() ? node::user_folder("XDG_STATE_HOME", ".local/state")
                                              : fs::path(node.state);
    return state / "slurm" / hash.hex(12);
}

/// A file with an absolute path may be on the nodes alone.
std::string checked_config(const std::string& path) {
    if (!path.empty() && (fs::path(path).is_relative() || fs::exists(path))) {
        static_cast<void>(platform::read_config(path));
    }
    return absolute_or_empty(path);
}

/// Tells each thing once: what Slurm says of each kind of node, and the sweeps' warnings.
class SlurmProgress {
public:
    void tell(const SweepReport& sweep) {
        for (const NodeKind& kind : sweep.node_kinds) {
            if (!kind.note.empty() && std::exchange(notes_[kind.label], kind.note) != kind.note) {
                say(kind.note);
            }
            if (kind.error && !contains(told_, *kind.error)) {
                say(told_.emplace_back(*kind.error));
            }
        }
        for (const std::string& warning : sweep.warnings) {
            if (!contains(told_, warning)) {
                say(told_.emplace_back(warning));
            }
        }
        if (sweep.state == SweepState::running) {
            show_progress(sweep, line_);
        } else {
            line_.clear();
        }
    }

    void say(const std::string& text) {
        line_.clear();
        note(text);
    }

private:
    ProgressLine line_;
    std::map<std::string, std::string> notes_;
    std::vector<std::string> told_;
};

} // namespace

SlurmSweep::SlurmSweep(SlurmOptions options, ConnectionOptions connection, NodeOptions node,
                       const std::string& identity, std::stop_token stop)
    : options_(std::move(options)), connection_(std::move(connection)), node_(std::move(node)),
      stop_(std::move(stop)), record_(new_record(options_, connection_)),
      folder_(folder_for(record_, node_, identity)) {}

void SlurmSweep::start(const Submit& submit) {
    slurm::wait_until([this] { return folder_.try_lock(slurm::RunFolder::Role::preparing); },
                      stop_);
    if (!resume()) {
        begin(submit);
    }
    const auto is_supervised = [this] { return folder_.is_supervised(); };
    if (!is_supervised()) {
        slurm::start_detached({"supervise", folder_.path()}, folder_.log(), is_supervised, stop_);
    }
    folder_.unlock(slurm::RunFolder::Role::preparing);
    note("the sweep goes on if you log out; its logs are in " + folder_.path().string());
}

void SlurmSweep::connect() {
    if (!record_.server.empty()) {
        write_file(folder_.user_token(),
                   connection_.token_file.empty() ? node::environment("CROSSTUNE_TOKEN")
                                                  : read_file(connection_.token_file),
                   Durability::on_disk, 0600);
    }
    if (link_) {
        link_->reconnect(stop_);
    } else {
        link_.emplace(folder_, record_, stop_);
    }
}

bool SlurmSweep::resume() {
    const std::optional<slurm::RunRecord> earlier = folder_.read();
    if (!earlier) {
        return false;
    }
    connect();
    if (earlier->submitted && link_->report_on(earlier->labels().front(), stop_).open) {
        note("this sweep is under way already, and goes on");
        record_ = *earlier;
        return true;
    }
    slurm::wait_until([this] { return !folder_.is_supervised(); }, stop_);
    if (folder_.read()) {
        cancel_sweeps(*earlier, stop_);
        link_->clean_up(*earlier, stop_);
    }
    return false;
}

void SlurmSweep::begin(const Submit& submit) {
    try {
        for (std::size_t i = 0; i < record_.requests.size(); ++i) {
            slurm::check_request(record_.requests[i], stop_);
            write_script(record_.requests[i], record_.labels()[i]);
        }
        connect();
        provide_token();
    } catch (...) {
        folder_.clear(record_);
        throw;
    }
    folder_.write(record_);
    try {
        submit(link_->access(), record_.labels());
    } catch (...) {
        cancel_sweeps(record_, {});
        link_->clean_up(record_, {});
        throw;
    }
    record_.submitted = true;
    folder_.write(record_);
}

void SlurmSweep::provide_token() {
    std::string token;
    if (!options_.agent_token_file.empty()) {
        token = read_file(options_.agent_token_file);
    } else {
        try {
            const TokenRequest request{.name = record_.name, .role = TokenRole::agent};
            const auto made =
                decode<NewToken>(server().call({"POST", "/v1/tokens", encode(request)}, stop_));
            token = made.token;
            record_.token_id = std::to_string(made.id);
        } catch (const Forbidden&) {
            throw Forbidden("the agents need a token, and only an admin can make one; get one of "
                            "the role agent, and name its file with --agent-token-file");
        }
    }
    write_file(folder_.agent_token(), token, Durability::on_disk, 0600);
}

void SlurmSweep::write_script(const slurm::NodeRequest& request, const std::string& label) const {
    std::string program =
        request.program.empty() ? slurm::own_program_file().string() : request.program;
    program = contains(program, '/') ? absolute_or_empty(program) : program;
    const std::string config = checked_config(
        request.config.empty() ? node::given_or(node_.config, "CROSSTUNE_CONFIG") : request.config);
    // With exec, the signals that Slurm sends to the script reach the agent.
    std::string script = fmt::format("#!/bin/sh\nexec {} agent --server \"$(cat {})\"",
                                     shell_word(program), shell_word(folder_.url_file()));
    for (const auto& [option, value] : std::vector<std::pair<const char*, std::string>>{
             {"--token-file", folder_.agent_token()},
             {"--label", label},
             {"--idle-exit", options_.idle_exit.empty() ? "30" : options_.idle_exit},
             {"--drain", "0"},
             {"--state", folder_.agent_state()},
             {"--config", config},
             {"--ca-file", record_.ca_file}}) {
        script += value.empty() ? "" : fmt::format(" {} {}", option, shell_word(value));
    }
    write_file(folder_.script(label), script + (record_.plain_http ? " --plain-http\n" : "\n"),
               Durability::on_disk);
}

void SlurmSweep::cancel_sweeps(const slurm::RunRecord& record, const std::stop_token& stop) {
    for (const std::int64_t id : link_->report_on(record.labels().front(), stop).sweeps) {
        daemon::call_within(server(), {"POST", fmt::format("/v1/sweeps/{}/cancel", id)},
                            Seconds(10));
    }
}

std::vector<SweepReport> SlurmSweep::sweeps() {
    std::vector<SweepReport> reports;
    for (const std::int64_t id : link_->report_on(record_.labels().front(), stop_).sweeps) {
        reports.push_back(fetch_sweep(server(), id, stop_));
    }
    return reports;
}

void SlurmSweep::follow() {
    try {
        watch();
    } catch (const Interrupted&) {
        if (first_signal() != SIGINT) {
            note("the sweep goes on; the same command follows it again");
            throw;
        }
        cancel_sweeps(record_, {});
        note("stopped; all that was measured is kept, and the same command goes on from there");
        await_supervisor({});
        throw;
    }
    await_supervisor(stop_);
}

void SlurmSweep::watch() {
    SlurmProgress progress;
    // Of a series, one sweep is asked about at a time: the one that runs, or else each in turn.
    std::size_t shown = 0;
    for (bool away = false; !stop_.stop_requested(); sleep_for(slurm_poll_interval, stop_)) {
        // Looked at first, since a supervisor also leaves when the sweeps have ended.
        const bool supervised = folder_.is_supervised();
        try {
            if (away) {
                link_->reconnect(stop_);
            }
            const NodeKindReport work = link_->report_on(record_.labels().front(), stop_);
            if (!work.open) {
                for (const SweepReport& sweep : sweeps()) {
                    progress.tell(sweep);
                }
                return;
            }
            const SweepReport sweep =
                fetch_sweep(server(), work.sweeps.at(shown % work.sweeps.size()), stop_);
            progress.tell(sweep);
            shown += sweep.state == SweepState::running ? 0 : 1;
            away = false;
        } catch (const Unavailable& error) {
            if (!std::exchange(away, true)) {
                progress.say(fmt::format("{}; trying again", error.what()));
            }
        }
        if (!supervised) {
            throw Error(fmt::format("the supervisor has gone (see {}); the same command goes on",
                                    folder_.log().string()));
        }
    }
    throw Interrupted();
}

void SlurmSweep::await_supervisor(const std::stop_token& stop) const {
    const auto start = Clock::now();
    slurm::wait_until(
        [&] { return !folder_.is_supervised() || Clock::now() - start > shutdown_limit; }, stop);
}

void cancel_slurm_jobs(Transport& server, const SweepReport& sweep, const std::stop_token& stop) {
    std::vector<std::string> labels;
    for (const NodeKind& kind : sweep.node_kinds) {
        if (kind.label.starts_with(dedicated_prefix) &&
            !fetch<NodeKindReport>(server, ("/v1/node-kinds/" + kind.label).c_str(), {}, stop)
                 .open) {
            labels.push_back(kind.label);
        }
    }
    try {
        if (!labels.empty()) {
            slurm::cancel_jobs(labels, stop);
        }
    } catch (const Unavailable& error) {
        note(fmt::format("its jobs in Slurm are left to its supervisor: {}", error.what()));
    }
}

} // namespace crosstune::cli
