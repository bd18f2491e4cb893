#include "agent/daemon/spool.hpp"

#include "schema/json/wire.hpp"
#include "system/errors.hpp"
#include "system/file.hpp"

#include <spdlog/spdlog.h>

namespace crosstune::daemon {
namespace {

namespace fs = std::filesystem;

/// Behind so many batches, one that has only progress would be out of date when it arrived.
constexpr std::size_t backlog = 16;

/// A write that a kill cut short. A younger one may be another agent's, and still going on.
bool is_abandoned(const fs::directory_entry& entry) {
    std::error_code unknown;
    const auto written = entry.last_write_time(unknown);
    return !unknown && fs::file_time_type::clock::now() - written > std::chrono::hours(1);
}

std::string file_text(const Batch& batch) {
    std::string text = encode(SpoolMark{});
    text.back() = ',';
    return text.append(encode(batch), 1);
}

} // namespace

Spool::Spool(fs::path folder, std::int64_t limit_bytes)
    : folder_(std::move(folder)), limit_bytes_(limit_bytes) {
    std::map<fs::path, std::int64_t> files;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
        std::error_code delivered;
        const auto bytes = static_cast<std::int64_t>(entry.file_size(delivered));
        if (entry.path().extension() == ".partial") {
            if (is_abandoned(entry)) {
                fs::remove(entry.path(), ignored);
            }
        } else if (!delivered) {
            const bool waits = entry.path().extension() == ".json";
            (waits ? files : aside_)[entry.path()] = bytes;
            (waits ? waiting_bytes_ : aside_bytes_) += bytes;
        }
    }
    for (const auto& [file, bytes] : files) {
        waiting_.push_back({file, bytes});
    }
}

void Spool::add(const Batch& batch) {
    const bool matters = !batch.measurements.empty() || !batch.round.empty() || batch.end;
    Entry entry{.file = folder_ / fmt::format("{}-{:09}.json", batch.lease, batch.number),
                .body = file_text(batch)};
    entry.bytes = std::ssize(entry.body);
    if (matters) {
        try {
            write_file(entry.file, entry.body, Durability::on_disk);
            std::string().swap(entry.body);
        } catch (const std::exception& error) {
            spdlog::warn("results are held in memory only, until the server has them: {}",
                         error.what());
        }
    }
    const std::scoped_lock lock(mutex_);
    if (matters || waiting_.size() < backlog) {
        waiting_bytes_ += entry.bytes;
        waiting_.push_back(std::move(entry));
    }
}

bool Spool::empty() const {
    const std::scoped_lock lock(mutex_);
    return waiting_.empty();
}

bool Spool::is_full() const {
    const std::scoped_lock lock(mutex_);
    if (waiting_bytes_ < limit_bytes_ && waiting_bytes_ + aside_bytes_ >= limit_bytes_) {
        std::erase_if(aside_, [this](const auto& file) {
            std::error_code ignored;
            const bool removed = !fs::exists(file.first, ignored);
            aside_bytes_ -= removed ? file.second : 0;
            return removed;
        });
    }
    return waiting_bytes_ + aside_bytes_ >= limit_bytes_;
}

std::int64_t Spool::added() const {
    const std::scoped_lock lock(mutex_);
    return gone_ + std::ssize(waiting_);
}

std::int64_t Spool::gone() const {
    const std::scoped_lock lock(mutex_);
    return gone_;
}

void Spool::set_aside(const Entry& entry, const char* suffix, const std::string& reason) {
    const fs::path kept = entry.file.string() + suffix;
    spdlog::error("{} was not delivered: {}", kept.string(), reason);
    if (entry.body.empty()) {
        std::error_code ignored;
        fs::rename(entry.file, kept, ignored);
    } else {
        write_file(kept, entry.body, Durability::on_disk);
    }
    const std::scoped_lock lock(mutex_);
    aside_bytes_ += aside_.emplace(kept, entry.bytes).second ? entry.bytes : 0;
}

/// Empty if there is nothing to send.
std::string Spool::read_or_set_aside(const Entry& entry) {
    try {
        std::string text = read_file(entry.file);
        const int format = decode<SpoolMark>(text).crosstune_spool;
        if (format <= spool_format) {
            return text;
        }
        set_aside(entry, "", fmt::format("it has the format {} of a later release", format));
    } catch (const InputError& error) {
        set_aside(entry, ".torn", error.what());
    } catch (const Error& error) {
        // If it is gone, another agent has delivered it.
        if (fs::exists(entry.file)) {
            set_aside(entry, "", error.what());
        }
    }
    return {};
}

void Spool::send(const Entry& entry, Transport& server, const std::stop_token& stop) {
    const Request request{"POST", "/v1/batches",
                          entry.body.empty() ? read_or_set_aside(entry) : entry.body};
    if (request.body.empty()) {
        return;
    }
    try {
        server.call(request, stop);
        std::error_code ignored;
        fs::remove(entry.file, ignored);
    } catch (const Forbidden& error) {
        // An agent with the right token can still deliver it, and it must not hold up the rest.
        set_aside(entry, "", error.what());
    } catch (const InputError& error) {
        set_aside(entry, ".refused", error.what());
    } catch (const NotFound& error) {
        set_aside(entry, ".refused", error.what());
    }
}

void Spool::deliver(Transport& server, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!waiting_.empty()) {
        const Entry& entry = waiting_.front();
        lock.unlock();
        send(entry, server, stop);
        lock.lock();
        waiting_bytes_ -= entry.bytes;
        waiting_.pop_front();
        ++gone_;
    }
}

} // namespace crosstune::daemon
