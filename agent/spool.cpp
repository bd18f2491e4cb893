#include "agent/spool.hpp"

#include "schema/file.hpp"
#include "schema/wire.hpp"

#include <spdlog/spdlog.h>

#include <set>

namespace crosstune {

namespace fs = std::filesystem;

Spool::Spool(fs::path folder) : folder_(std::move(folder)) {
    std::set<fs::path> files;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
        if (entry.path().extension() == ".json") {
            files.insert(entry.path());
        }
    }
    for (const fs::path& file : files) {
        try {
            waiting_.push_back({file, read_file(file)});
        } catch (const Error&) {
            continue; // Another agent has just delivered it.
        }
    }
}

void Spool::add(const Batch& batch) {
    Entry entry{folder_ / fmt::format("{}-{:09}.json", batch.lease, batch.number), encode(batch)};
    if (!batch.measurements.empty() || !batch.round.empty() || batch.end) {
        try {
            write_file(entry.file, entry.body, Durability::on_disk);
        } catch (const std::exception& error) {
            spdlog::warn("results are held in memory only, until the server has them: {}",
                         error.what());
        }
    }
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(entry));
}

bool Spool::empty() const {
    const std::scoped_lock lock(mutex_);
    return waiting_.empty();
}

void Spool::deliver(Transport& server, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!waiting_.empty()) {
        const Entry& entry = waiting_.front();
        lock.unlock();
        std::error_code ignored;
        const auto set_aside = [&](const Error& error) {
            spdlog::error("the server refused {}: {}", entry.file.string(), error.what());
            fs::rename(entry.file, entry.file.string() + ".refused", ignored);
        };
        try {
            server.call({"POST", "/v1/batches", entry.body}, stop);
            fs::remove(entry.file, ignored);
        } catch (const InputError& error) {
            set_aside(error);
        } catch (const NotFound& error) {
            set_aside(error);
        }
        lock.lock();
        waiting_.pop_front();
    }
}

} // namespace crosstune
