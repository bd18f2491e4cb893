#include "clients/cpp/answer_cache.hpp"

#include <pthread.h>

#include <array>
#include <utility>

namespace crosstune::client {
namespace {

/// For names of a few letters, this is quicker than a call of strcmp.
bool same_text(const char* kept, const char* given) {
    for (; *kept == *given; ++kept, ++given) {
        if (*kept == '\0') {
            return true;
        }
    }
    return false;
}

struct Remembered {
    explicit Remembered(const Call& call)
        : kind(call.kind), settings_file(call.settings_file), kernel(call.kernel),
          platform(call.platform) {
        for (const crosstune_size& size : call.sizes) {
            sizes.emplace_back(size.name, size.value);
        }
    }

    [[nodiscard]] bool is(const Call& call) const {
        if (kind != call.kind || settings_file != call.settings_file ||
            sizes.size() != call.sizes.size()) {
            return false;
        }
        for (std::size_t i = 0; i < sizes.size(); ++i) {
            if (sizes[i].second != call.sizes[i].value ||
                !same_text(sizes[i].first.c_str(), call.sizes[i].name)) {
                return false;
            }
        }
        return same_text(kernel.c_str(), call.kernel) && same_text(platform.c_str(), call.platform);
    }

    Call::Kind kind;
    const char* settings_file;
    std::string kernel;
    std::string platform;
    std::vector<std::pair<std::string, long>> sizes;
    Reply reply;
};

/// Open addressing, never more than half full.
class Memory {
public:
    /// The call's slot, or the empty one where it belongs.
    std::unique_ptr<Remembered>& slot_of(const Call& call) {
        constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;
        std::uint64_t hash = 0;
        for (const char* letter = call.kernel; *letter != '\0'; ++letter) {
            hash = hash * 33 + static_cast<unsigned char>(*letter);
        }
        for (const crosstune_size& size : call.sizes) {
            hash = hash * golden + static_cast<std::uint64_t>(size.value);
        }
        std::size_t at = hash * golden >> (64 - bits);
        while (slots_[at] && !slots_[at]->is(call)) {
            at = (at + 1) % slots_.size();
        }
        return slots_[at];
    }

    Remembered& add(const Call& call) {
        if (++count_ > slots_.size() / 2) {
            slots_ = {};
            count_ = 1;
        }
        return *(slot_of(call) = std::make_unique<Remembered>(call));
    }

private:
    static constexpr int bits = 12;

    std::array<std::unique_ptr<Remembered>, 1 << bits> slots_;
    std::size_t count_ = 0;
};

/// With a destructor it would be gone when the destructors of static objects look up.
thread_local Memory* memory = nullptr;

[[gnu::noinline]] const Answer* ask_client(const Call& call) {
    static const pthread_key_t at_thread_exit = [] {
        pthread_key_t key{};
        ::pthread_key_create(&key, [](void*) { delete std::exchange(memory, nullptr); });
        return key;
    }();
    if (memory == nullptr) {
        memory = new Memory;
        ::pthread_setspecific(at_thread_exit, memory);
    }
    const Reply reply = Client::instance().reply(call);
    Remembered* known = memory->slot_of(call).get();
    (known == nullptr ? memory->add(call) : *known).reply = reply;
    return reply.answer;
}

} // namespace

const Answer* cached_answer(const Call& call) {
    if (Memory* const own = memory; own != nullptr) {
        const Remembered* known = own->slot_of(call).get();
        if (known != nullptr &&
            known->reply.generation == generation.load(std::memory_order_acquire)) {
            return known->reply.answer;
        }
    }
    return ask_client(call);
}

} // namespace crosstune::client
