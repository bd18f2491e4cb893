#include "clients/slurm/run_link.hpp"

#include "agent/daemon/spool.hpp"
#include "clients/slurm/slurm_tools.hpp"
#include "schema/protocol/fetch.hpp"
#include "system/clock.hpp"

#include <spdlog/spdlog.h>

namespace crosstune::slurm {
namespace {

namespace fs = std::filesystem;

/// Slurm kills a job that outstays its cancellation by KillWait, 30 s by default.
constexpr Seconds longest_pause{64};

/// Waits for them too, since an agent writes to the spool as it leaves.
void end_jobs(const std::vector<std::string>& names, const std::stop_token& stop) {
    for (Seconds pause{1}; cancel_jobs(names, stop) > 0 && pause <= longest_pause; pause *= 2) {
        sleep_for(pause, stop);
    }
}

} // namespace

RunLink::RunLink(const RunFolder& folder, const RunRecord& record, const std::stop_token& stop)
    : folder_(folder), access_{.server = record.server,
                               .token_file = folder.user_token(),
                               .ca_file = record.ca_file,
                               .plain_http = record.plain_http} {
    if (record.server.empty()) {
        own_.emplace(record.database, record.listen, stop);
    }
    reconnect(stop);
}

void RunLink::reconnect(const std::stop_token& stop) {
    const bool was_linked = server_ != nullptr;
    try {
        if (own_) {
            access_ = own_->reach(stop);
        }
        if (own_ || !server_) {
            server_ = node::connect_to(access_);
        }
        write_file(folder_.url_file(), access_.server, Durability::on_disk);
    } catch (const Interrupted&) {
        throw;
    } catch (const Error& error) {
        // What has worked before may work again, so this is an outage.
        if (was_linked) {
            throw Unavailable(error.what());
        }
        throw;
    }
}

NodeKindReport RunLink::report_on(const std::string& label, const std::stop_token& stop) {
    try {
        return fetch<NodeKindReport>(*server_, ("/v1/node-kinds/" + label).c_str(), {}, stop);
    } catch (const NotFound&) {
        return {};
    }
}

void RunLink::deliver_spools(const std::stop_token& stop) const {
    node::ServerAccess as_agent = access_;
    as_agent.token_file = folder_.agent_token();
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder_.agent_state() / "spool", absent)) {
        if (daemon::Spool spool(entry.path()); !spool.empty()) {
            spdlog::info("handing in the results that are left in {}", entry.path().string());
            spool.deliver(*node::connect_to(as_agent), stop);
        }
    }
}

void RunLink::clean_up(const RunRecord& record, const std::stop_token& stop) {
    if (record.submitted) {
        end_jobs(record.labels(), stop);
    }
    try {
        deliver_spools(stop);
    } catch (const Unauthorized& error) {
        spdlog::warn("results remain under {}: {}", folder_.agent_state().string(), error.what());
    }
    try {
        if (!record.token_id.empty()) {
            server_->call({"DELETE", "/v1/tokens/" + record.token_id}, stop);
        }
    } catch (const NotFound&) {
        spdlog::info("the agents' token was revoked already");
    }
    folder_.clear(record);
}

} // namespace crosstune::slurm
