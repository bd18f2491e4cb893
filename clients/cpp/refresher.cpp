#include "clients/cpp/refresher.hpp"

#include "clients/node/miss_spool.hpp"
#include "clients/node/request_claim.hpp"
#include "clients/transport/http_transport.hpp"
#include "system/file.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <utility>

namespace crosstune::client {
namespace {

using namespace std::chrono_literals;

constexpr const char* cached_name = "settings.json";

/// For work that an application can do without, such as writing to a full or read-only cache.
template <class Work>
void if_possible(Work work) {
    try {
        work();
    } catch (const std::exception&) {
        return;
    }
}

std::string cached_text(const std::filesystem::path& folder) {
    std::string text;
    if_possible([&] { text = read_file(folder / cached_name); });
    return text;
}

} // namespace

Refresher::Refresher(node::Config config) : config_(std::move(config)), process_(::getpid()) {}

Refresher::~Refresher() {
    if (process_ != ::getpid()) {
        std::ignore = thread_.release();
    } else if (thread_ && thread_->joinable()) {
        thread_->detach();
    }
}

std::shared_ptr<Refresher> Refresher::start(const node::Config& config) {
    auto refresher = std::make_shared<Refresher>(config);
    // The application's signals are for its own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    if_possible([&] {
        refresher->thread_ = std::make_unique<std::thread>([refresher] { refresher->run(); });
    });
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return refresher;
}

std::shared_ptr<const lookup::SettingsIndex> Refresher::watch(const std::string& target,
                                                              Listener listener) {
    auto watched =
        std::make_shared<Watched>(Watched{target, config_.folder_for(target), std::move(listener)});
    std::shared_ptr<const lookup::SettingsIndex> cached;
    if_possible([&] {
        std::string text = cached_text(watched->folder);
        cached = lookup::read_settings_index(text, "the cache");
        watched->text = std::move(text);
    });
    const std::scoped_lock lock(mutex_);
    watched_.push_back(std::move(watched));
    has_news_ = true;
    changed_.notify_all();
    return cached;
}

void Refresher::report(Miss miss) {
    const std::scoped_lock lock(mutex_);
    misses_.push_back(std::move(miss));
    has_news_ = true;
    changed_.notify_all();
}

bool Refresher::wait(std::chrono::duration<double> limit) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, limit, [this] { return !has_news_ && !is_busy_; });
}

void Refresher::close(bool abrupt) {
    if (abrupt) {
        stop_.request_stop();
    }
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
    changed_.notify_all();
}

void Refresher::join(std::chrono::duration<double> limit) {
    if (process_ == ::getpid() && thread_ && thread_->joinable() && wait(limit)) {
        thread_->join();
    }
}

bool Refresher::pause(std::chrono::milliseconds time) {
    std::unique_lock lock(mutex_);
    return !changed_.wait_for(lock, time, [this] { return is_closing_; });
}

void Refresher::run() {
    std::unique_lock lock(mutex_);
    for (auto due = Clock::now() + 24h;;) {
        changed_.wait_until(lock, due, [this] { return has_news_ || is_closing_; });
        if (is_closing_ && !has_news_) {
            return;
        }
        has_news_ = false;
        is_busy_ = true;
        const auto watched = watched_;
        const auto misses = std::exchange(misses_, {});
        lock.unlock();
        work(watched, misses);
        lock.lock();
        is_busy_ = false;
        changed_.notify_all();
        due = Clock::now() + 24h;
        for (const auto& one : watched) {
            due = std::min(due, one->due);
        }
    }
}

void Refresher::work(const std::vector<std::shared_ptr<Watched>>& watched,
                     const std::vector<Miss>& misses) {
    for (const Miss& miss : misses) {
        if_possible([&] { node::spool_miss(node::miss_folder(config_), miss); });
        owes_misses_ = true;
    }
    for (const auto& one : watched) {
        if (one->due > Clock::now()) {
            continue;
        }
        try {
            if (!stop_.stop_requested()) {
                refresh(*one);
            }
        } catch (const std::exception& error) {
            if_possible([&] { one->listener({.fault = error.what()}); });
        }
        one->due = config_.refresh.count() == 0 ? Clock::time_point::max()
                                                : Clock::now() + config_.refresh;
    }
    if (owes_misses_ && !config_.server.empty() && !config_.token.empty() &&
        !stop_.stop_requested()) {
        if_possible([this] { send_misses(); });
    }
}

void Refresher::refresh(Watched& watched) {
    const node::RequestClaim claim(watched.folder, config_.refresh);
    for (auto time = 20ms; claim.is_under_way() && pause(time);) {
        time = std::min(time * 2, 1000ms);
    }
    std::string text = claim.is_mine() ? server().call({"GET", watched.target}, stop_.get_token())
                                       : cached_text(watched.folder);
    if (text.empty()) {
        throw Unavailable("the latest request to " + config_.server + " brought nothing");
    }
    // Only what can be read replaces the cache.
    const auto index =
        text == watched.text ? nullptr : lookup::read_settings_index(text, config_.server);
    if (claim.is_mine() && text != cached_text(watched.folder)) {
        if_possible([&] { write_file(watched.folder / cached_name, text); });
    }
    if (index) {
        watched.text = std::move(text);
        watched.listener({index});
    }
}

void Refresher::send_misses() {
    if (const node::RequestClaim claim(node::miss_folder(config_), config_.refresh);
        claim.is_mine()) {
        owes_misses_ = false;
        node::deliver_misses(node::miss_folder(config_), server(), stop_.get_token());
    }
}

Transport& Refresher::server() {
    if (!server_) {
        // Thousands of processes that each ask once a minute must not each hold a connection.
        server_ = transport::make_http_transport({.url = config_.server,
                                                  .token = config_.token,
                                                  .ca_file = config_.ca_file,
                                                  .plain_http = config_.plain_http,
                                                  .keeps_connections = false});
    }
    return *server_;
}

} // namespace crosstune::client
