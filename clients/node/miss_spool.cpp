#include "clients/node/miss_spool.hpp"

#include "schema/json/wire.hpp"
#include "system/file.hpp"
#include "system/hash.hpp"

namespace crosstune::node {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> spooled(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
        if (entry.path().extension() == ".json" && files.size() < max_batch_items) {
            files.push_back(entry.path());
        }
    }
    return files;
}

} // namespace

fs::path miss_folder(const Config& config) { return config.folder_for("/v1/misses"); }

void spool_miss(const fs::path& folder, const Miss& miss) {
    const std::string text = encode(miss);
    const fs::path file = folder / (sha256(text).substr(0, 16) + ".json");
    if (!fs::exists(file) && spooled(folder).size() < max_batch_items) {
        write_file(file, text);
    }
}

void deliver_misses(const fs::path& folder, Transport& server, const std::stop_token& stop) {
    const std::vector<fs::path> files = spooled(folder);
    MissBatch batch;
    for (const fs::path& file : files) {
        try {
            Miss miss = decode<Miss>(read_file(file));
            check_miss(miss);
            batch.misses.push_back(std::move(miss));
        } catch (const Error&) {
            continue; // Another process has just delivered it, or it would spoil the batch.
        }
    }
    if (!batch.misses.empty()) {
        server.call({"POST", "/v1/misses", encode(batch)}, stop);
    }
    for (std::error_code ignored; const fs::path& file : files) {
        fs::remove(file, ignored);
    }
}

} // namespace crosstune::node
