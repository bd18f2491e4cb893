#include "clients/cpp/answer_cache.hpp"

#include <pthread.h>

#include <array>
#include <utility>

namespace crosstune::client {
namespace {

/// A call and its reply. Its texts are in one piece, so that comparing them reads few cache lines.
class Remembered {
public:
    void assign(const Call& call) {
        kind_ = call.kind;
        settings_file_ = call.settings_file;
        values_.clear();
        texts_.assign(call.kernel).append(1, '\0').append(call.platform).append(1, '\0');
        for (const crosstune_size& size : call.sizes) {
            values_.push_back(size.value);
            texts_.append(size.name).append(1, '\0');
        }
    }

    [[nodiscard, gnu::always_inline]] bool is(const Call& call) const {
        const char* kept = texts_.data();
        // For names of a few letters, this is quicker than a call of strcmp.
        const auto is_next = [&kept](const char* given) {
#pragma GCC unroll 16
            for (std::size_t i = 0; i != SIZE_MAX; ++i) {
                if (kept[i] != given[i]) {
                    return false;
                }
                if (given[i] == '\0') {
                    kept += i + 1;
                    break;
                }
            }
            return true;
        };
        if (kind_ != call.kind || settings_file_ != call.settings_file ||
            values_.size() != call.sizes.size() || !is_next(call.kernel) ||
            !is_next(call.platform)) {
            return false;
        }
        for (std::size_t i = 0; i < call.sizes.size(); ++i) {
            if (values_[i] != call.sizes[i].value || !is_next(call.sizes[i].name)) {
                return false;
            }
        }
        return true;
    }

    Reply reply;

private:
    Call::Kind kind_ = Call::Kind::whole;
    const char* settings_file_ = nullptr;
    std::vector<long> values_;
    std::string texts_;
};

class Memory {
public:
    /// Where a call with these sizes, and its kernel's name at this address, was last found.
    [[gnu::always_inline]] Remembered*& guess_for(const Call& call) {
        return guesses_[mixed(reinterpret_cast<std::uintptr_t>(call.kernel), call) >>
                        (64 - guess_bits)];
    }

    /// With no reply if it is new.
    Remembered& find(const Call& call) {
        const std::uint64_t hash = mixed(std::hash<std::string_view>()(call.kernel), call);
        std::size_t at = hash >> (64 - bits);
        for (; slots_[at] != 0; at = (at + 1) % slots_.size()) {
            if (Remembered& known = calls_[slots_[at] - 1]; known.is(call)) {
                return known;
            }
        }
        if (count_ == calls_.size()) {
            slots_ = {};
            count_ = 0;
            at = hash >> (64 - bits);
        }
        // Its memory is used again, and a guess that still points to it is merely wrong.
        Remembered& added = calls_[count_];
        added.reply = {};
        added.assign(call);
        slots_[at] = static_cast<std::uint16_t>(++count_);
        return added;
    }

private:
    static std::uint64_t mixed(std::uint64_t hash, const Call& call) {
        constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;
        for (const crosstune_size& size : call.sizes) {
            hash = hash * 1'000'003 + static_cast<std::uint64_t>(size.value);
        }
        return hash * golden;
    }

    static constexpr int bits = 12;
    static constexpr int guess_bits = 10;
    std::array<Remembered*, 1 << guess_bits> guesses_{};
    /// Open addressing, never more than half full. Each is 0, or a position in `calls_` plus 1.
    std::array<std::uint16_t, 1 << bits> slots_{};
    std::array<Remembered, 1 << (bits - 1)> calls_;
    std::size_t count_ = 0;
};

bool holds(const Reply& reply) {
    return reply.answer != nullptr &&
           reply.generation == generation.load(std::memory_order_acquire);
}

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
    Remembered& known = memory->find(call);
    memory->guess_for(call) = &known;
    if (!holds(known.reply)) {
        known.reply = Client::instance().reply(call);
    }
    return known.reply.answer;
}

} // namespace

const Answer* cached_answer(const Call& call) {
    if (Memory* const own = memory; own != nullptr) {
        const Remembered* known = own->guess_for(call);
        if (known != nullptr && known->is(call) && holds(known->reply)) {
            return known->reply.answer;
        }
    }
    return ask_client(call);
}

} // namespace crosstune::client
