#pragma once

#include <chrono>
#include <filesystem>

namespace crosstune::node {

/// Of all the processes that share a folder, one in each period gets to make a request. It takes
/// only the exclusive creation of a file, since cluster file systems may have no locks.
class RequestClaim {
public:
    /// With a period of 0 every process has the claim. If the folder cannot be written, the first
    /// rank has it.
    RequestClaim(const std::filesystem::path& folder, std::chrono::seconds period);
    RequestClaim(const RequestClaim&) = delete;
    RequestClaim& operator=(const RequestClaim&) = delete;
    /// Tells the others that the request has ended, however it did.
    ~RequestClaim();

    [[nodiscard]] bool is_mine() const { return is_mine_; }
    /// Whether another process is still at it.
    [[nodiscard]] bool is_under_way() const;

private:
    /// Empty while the request lasts.
    std::filesystem::path marker_;
    bool is_mine_ = true;
    bool is_marked_ = false;
};

} // namespace crosstune::node
