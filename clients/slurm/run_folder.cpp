#include "clients/slurm/run_folder.hpp"

#include "schema/json/wire.hpp"
#include "system/text.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <map>

namespace crosstune::slurm {
namespace {

namespace fs = std::filesystem;
using Fields = std::map<std::string, std::string>;

constexpr const char* record_name = "sweep.json";

} // namespace

std::vector<std::string> RunRecord::labels() const {
    std::vector<std::string> all;
    while (all.size() < requests.size()) {
        all.push_back(fmt::format("{}-{}", name, all.size() + 1));
    }
    return all;
}

RunFolder::RunFolder(const fs::path& path) : path_(fs::absolute(path)) {
    if (fs::create_directories(path_)) {
        fs::permissions(path_, fs::perms::owner_all);
    }
    lock_ = open_file(path_ / "lock", O_RDWR | O_CREAT, 0600);
}

std::optional<RunRecord> RunFolder::read() const {
    if (!fs::exists(path_ / record_name)) {
        return std::nullopt;
    }
    auto fields = decode<Fields>(read_file(path_ / record_name));
    RunRecord record{.name = fields["name"],
                     .server = fields["server"],
                     .ca_file = fields["ca_file"],
                     .plain_http = !fields["plain_http"].empty(),
                     .database = fields["database"],
                     .listen = fields["listen"],
                     .token_id = fields["token_id"],
                     .submitted = !fields["submitted"].empty()};
    for (const std::string& text : decode<std::vector<std::string>>(fields["requests"])) {
        record.requests.push_back(parse_node_request(text));
    }
    return record;
}

void RunFolder::write(const RunRecord& record) const {
    std::vector<std::string> requests;
    for (const NodeRequest& request : record.requests) {
        requests.push_back(request.text);
    }
    const Fields fields{{"name", record.name},
                        {"requests", encode(requests)},
                        {"server", record.server},
                        {"ca_file", record.ca_file},
                        {"plain_http", record.plain_http ? "yes" : ""},
                        {"database", record.database},
                        {"listen", record.listen},
                        {"token_id", record.token_id},
                        {"submitted", record.submitted ? "yes" : ""}};
    write_file(path_ / record_name, encode(fields, 2), Durability::on_disk, 0600);
}

void RunFolder::clear(const RunRecord& record) const {
    std::error_code ignored;
    for (const std::string& label : record.labels()) {
        fs::remove(script(label), ignored);
    }
    for (const fs::path& path :
         {agent_token(), user_token(), url_file(), agent_state() / "cache", path_ / record_name}) {
        fs::remove_all(path, ignored);
    }
}

bool RunFolder::try_lock(Role role) const {
    return try_hold(lock_, Hold::alone, static_cast<long>(role));
}

void RunFolder::unlock(Role role) const { try_hold(lock_, Hold::none, static_cast<long>(role)); }

bool RunFolder::is_supervised() const {
    return is_held(lock_, static_cast<long>(Role::supervising));
}

} // namespace crosstune::slurm
