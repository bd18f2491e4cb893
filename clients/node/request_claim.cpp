#include "clients/node/request_claim.hpp"

#include "clients/node/config.hpp"
#include "system/dates.hpp"
#include "system/errors.hpp"
#include "system/file.hpp"

#include <fcntl.h>

#include <cerrno>

namespace crosstune::node {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view marker_prefix = "turn-";
/// After this, whoever has the claim is taken to have been killed.
constexpr std::chrono::seconds longest_claim(30);

/// The one before stays, for a node whose clock is behind.
void remove_old_markers(const fs::path& folder, std::int64_t before_s) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        const std::string name = entry.path().filename();
        if (name.starts_with(marker_prefix) &&
            parse_integer(name.substr(marker_prefix.size())).value_or(0) < before_s) {
            fs::remove(entry.path(), ignored);
        }
    }
}

} // namespace

RequestClaim::RequestClaim(const fs::path& folder, std::chrono::seconds period) {
    if (period.count() == 0) {
        return;
    }
    const std::int64_t start_s = now_ms() / 1000 / period.count() * period.count();
    marker_ = folder / (std::string(marker_prefix) + std::to_string(start_s));
    std::error_code ignored;
    // Looking is much cheaper for a metadata server than trying to create.
    if (fs::exists(marker_, ignored)) {
        is_mine_ = false;
        return;
    }
    try {
        create_private_folders(folder);
    } catch (const Error&) {
        is_mine_ = is_first_rank();
        return;
    }
    const Descriptor file(::open(marker_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    is_marked_ = file.is_open();
    is_mine_ = is_marked_ || (errno != EEXIST && is_first_rank());
    if (is_marked_) {
        remove_old_markers(folder, start_s - period.count());
    }
}

RequestClaim::~RequestClaim() {
    if (std::error_code ignored; is_marked_) {
        fs::resize_file(marker_, 1, ignored);
    }
}

bool RequestClaim::is_under_way() const {
    std::error_code absent;
    return !is_mine_ && fs::file_size(marker_, absent) == 0 &&
           fs::last_write_time(marker_, absent) + longest_claim > fs::file_time_type::clock::now();
}

} // namespace crosstune::node
