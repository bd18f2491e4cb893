#include "clients/cpp/client.hpp"

#include "schema/json/wire.hpp"

#include <openssl/crypto.h>
#include <pthread.h>

#include <cstdlib>
#include <utility>

namespace crosstune::client {
namespace {

using namespace std::chrono_literals;

/// A short program would otherwise never fill the cache.
constexpr auto patience_at_exit = 250ms;
constexpr std::size_t most_misses = 256;

Problem problem_from(std::span<const crosstune_size> sizes) {
    Problem problem;
    for (const crosstune_size& size : sizes) {
        if (!problem.emplace(size.name, size.value).second) {
            throw InputError(std::string("problem: \"") + size.name + "\" is given twice");
        }
    }
    return problem;
}

} // namespace

Client& Client::instance() {
    static auto* const client = new Client;
    return *client;
}

Client::Client() {
    ::pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                     [] { instance().after_fork(); });
}

void Client::after_fork() {
    // Its thread did not come along, but the thread's share of it did, so it is never destroyed.
    refresher_.reset();
    watched_.clear();
    ++generation;
    mutex_.unlock();
}

const node::Config& Client::config() {
    return config_ ? *config_ : config_.emplace(node::config_from_environment());
}

Refresher& Client::refresher() {
    if (!refresher_) {
        // OpenSSL must free nothing at exit while the thread may still be using it. If the
        // application has already given it an exit handler, that runs after ours.
        [[maybe_unused]] static const int once = [] {
            OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
            return std::atexit([] { instance().finish(); });
        }();
        refresher_ = Refresher::start(config());
    }
    return *refresher_;
}

void Client::finish() {
    std::unique_lock lock(mutex_);
    std::vector<std::shared_ptr<Refresher>> all = retired_;
    const std::shared_ptr<Refresher> ending = refresher_;
    lock.unlock();
    if (ending) {
        ending->close(false);
        ending->wait(patience_at_exit);
        ending->close(true);
        all.push_back(ending);
    }
    // Being idle is not enough: as a thread ends, OpenSSL frees what its exit handler frees too.
    for (const auto& refresher : all) {
        refresher->join(patience_at_exit);
    }
}

bool Client::wait(std::chrono::duration<double> limit) {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<Refresher> working = refresher_;
    lock.unlock();
    return !working || working->wait(limit);
}

void Client::configure(const std::string& option, const std::string& value) {
    const std::scoped_lock lock(mutex_);
    node::Config changed = config();
    changed.set(option, value);
    config_ = std::move(changed);
    if (const auto ending = std::exchange(refresher_, nullptr)) {
        ending->close(true);
        retired_.push_back(ending);
    }
    shipped_.reset();
    watched_.clear();
    by_reference_.clear();
    by_header_.clear();
    header_by_name_.clear();
    ++generation;
}

void Client::set_compiler(const std::string& family, int major) {
    const std::scoped_lock lock(mutex_);
    if (here_.set_compiler(family, major)) {
        ++generation;
    }
}

const std::shared_ptr<SettingsSources>& Client::sources_for(const Call& call) {
    if (!shipped_) {
        shipped_ = read_shipped(config());
    }
    if (call.kind == Call::Kind::among_variants) {
        if (!by_header_.contains(call.settings_file)) {
            auto sources = std::make_shared<SettingsSources>(
                lookup::read_settings_index(call.settings_file,
                                            std::string("the header of ") + call.kernel),
                *shipped_);
            header_by_name_.emplace(call.kernel, sources);
            by_header_[call.settings_file] = std::move(sources);
            ++generation;
        }
        return by_header_[call.settings_file];
    }
    const std::string_view name = call.kernel;
    if (const auto found = header_by_name_.find(name);
        call.kind == Call::Kind::for_launch && found != header_by_name_.end()) {
        return found->second;
    }
    if (const auto found = by_reference_.find(name); found != by_reference_.end()) {
        return found->second;
    }
    return by_reference_
        .emplace(name, std::make_shared<SettingsSources>(std::string(name), *shipped_))
        .first->second;
}

void Client::keep_fresh(const std::shared_ptr<SettingsSources>& sources) {
    if (config().server.empty() || !watched_.insert(sources.get()).second) {
        return;
    }
    sources->take({refresher().watch(sources->target(), [this, sources](const Update& update) {
        const std::scoped_lock lock(mutex_);
        if (sources->take(update)) {
            ++generation;
        }
    })});
    // It may have taken what the cache had.
    ++generation;
}

void Client::prepare(const Call& call) {
    const std::scoped_lock lock(mutex_);
    keep_fresh(sources_for(call));
}

void Client::note_miss(const SettingsSources& sources, const Problem& sizes,
                       const SettingsSources::Found& found) {
    const Choice& choice = found.answer->choice();
    if (!config().report_misses || choice.match == Match::exact || missed_.size() >= most_misses) {
        return;
    }
    const bool is_named = choice.platform_known && !choice.platform.empty();
    Miss miss{sources.reference(), sizes,
              is_named ? PlatformDescription{choice.platform} : *found.platform};
    if (missed_.insert(encode(miss)).second) {
        refresher().report(std::move(miss));
    }
}

Reply Client::reply(const Call& call) {
    const std::scoped_lock lock(mutex_);
    try {
        const std::shared_ptr<SettingsSources>& sources = sources_for(call);
        keep_fresh(sources);
        const Problem sizes = problem_from(call.sizes);
        const SettingsSources::Found found = sources->look_up(
            sizes, call.platform, call.kind == Call::Kind::for_launch, {here_, config(), answers_});
        note_miss(*sources, sizes, found);
        return {found.answer, generation};
    } catch (const std::exception& error) {
        Choice refusal;
        refusal.kernel = call.kernel;
        refusal.note = error.what();
        return {answers_.intern(refusal, false), generation};
    }
}

} // namespace crosstune::client
