// Brings the summaries of large kernels up to date as results arrive, so that no request has to.
#pragma once

#include "server/queries/settings_files/summaries.hpp"
#include "server/store/database/database.hpp"

namespace crosstune::queries {

/// One thread runs the first two stages of `KernelSummary` at once. Another, of low priority, runs
/// the third and stores what that makes.
class SummaryKeeper {
public:
    /// Returns once it has loaded the stored summaries.
    SummaryKeeper(store::Database& database, Summaries& summaries);

    /// From the store's writer, before it commits.
    void note_changed(const std::vector<std::string>& kernels);
    /// Runs all the stages for what has changed so far.
    void settle();

private:
    /// Returns false if it has more to do.
    bool follow(const std::string& name);
    void settle(const std::string& name, const std::stop_token& stop);
    void keep_following(const std::stop_token& stop);
    void keep_settling(const std::stop_token& stop);

    store::Database& database_;
    Summaries& summaries_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    /// Names that each thread has yet to finish with, and how often each has changed.
    std::map<std::string, std::uint64_t> to_follow_;
    std::map<std::string, std::uint64_t> to_settle_;
    std::jthread follower_;
    std::jthread settler_;
};

} // namespace crosstune::queries
