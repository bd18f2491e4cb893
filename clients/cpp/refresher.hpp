#pragma once

#include "clients/node/config.hpp"
#include "schema/protocol/transport.hpp"
#include "tuner/lookup/settings_index.hpp"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace crosstune::client {

/// What a refresh brought: new settings, or else the reason why there are none.
struct Update {
    std::shared_ptr<const lookup::SettingsIndex> index;
    std::string fault;
};

/// The client's only use of the network, on a thread of its own.
class Refresher {
public:
    using Listener = std::function<void(const Update&)>;

    /// The thread keeps it alive until `close`.
    static std::shared_ptr<Refresher> start(const node::Config& config);
    explicit Refresher(node::Config config);
    Refresher(const Refresher&) = delete;
    Refresher& operator=(const Refresher&) = delete;
    ~Refresher();

    /// Keeps the cache of a request fresh. Returns what it holds now, if anything; `listener`
    /// hears of changes, on the other thread.
    std::shared_ptr<const lookup::SettingsIndex> watch(const std::string& target,
                                                       Listener listener);
    void report(Miss miss);

    /// Whether all that was asked for has been tried by then.
    bool wait(std::chrono::duration<double> limit);
    /// The thread ends once that is so, or at once if it is `abrupt`.
    void close(bool abrupt);
    /// After `close`: waits for the thread's very end, unless it is still at work after `limit`.
    void join(std::chrono::duration<double> limit);

private:
    using Clock = std::chrono::steady_clock;

    struct Watched {
        std::string target;
        std::filesystem::path folder;
        Listener listener;
        /// As the listener last had it.
        std::string text;
        Clock::time_point due;
    };

    void run();
    void work(const std::vector<std::shared_ptr<Watched>>& watched,
              const std::vector<Miss>& misses);
    void refresh(Watched& watched);
    void send_misses();
    Transport& server();
    /// False if it is closing.
    bool pause(std::chrono::milliseconds time);

    const node::Config config_;
    /// A child of this process does not have the thread.
    const int process_;
    std::unique_ptr<std::thread> thread_;
    std::stop_source stop_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<std::shared_ptr<Watched>> watched_;
    std::vector<Miss> misses_;
    bool has_news_ = false;
    bool is_busy_ = false;
    bool is_closing_ = false;
    /// These are the thread's own.
    std::unique_ptr<Transport> server_;
    bool owes_misses_ = false;
};

} // namespace crosstune::client
