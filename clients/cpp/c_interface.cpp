// All that the library exports. No exception leaves it.
#include "clients/cpp/answer_cache.hpp"

#include <algorithm>

namespace crosstune::client {
namespace {

using Kind = Call::Kind;

constexpr crosstune_answer refused{.found = 0,
                                   .variant = -1,
                                   .match = "none",
                                   .version = "",
                                   .platform = "",
                                   .settings = "",
                                   .from = "",
                                   .measured_at = "",
                                   .expected_loss = -1,
                                   .note = "a name is null, or memory ran out",
                                   .json = "{}"};

const char* or_empty(const char* text) { return text == nullptr ? "" : text; }

template <class Result, class Work>
Result guarded(Result fallback, Work work) noexcept {
    try {
        return work();
    } catch (const std::exception&) {
        return fallback;
    }
}

/// Inlined, so that the call is put together once and not copied.
[[gnu::always_inline]] inline const crosstune_answer*
answer_to(Call call, const crosstune_size* sizes, int count) noexcept {
    call.sizes = {sizes, sizes == nullptr ? 0 : static_cast<std::size_t>(std::max(count, 0))};
    if (call.kernel == nullptr ||
        std::ranges::count(call.sizes, nullptr, &crosstune_size::name) > 0) {
        return &refused;
    }
    return guarded<const crosstune_answer*>(&refused, [&] { return cached_answer(call); });
}

/// Null unless it has settings.
const Answer* whole(const crosstune_answer* answer) {
    return answer == nullptr || answer->found == 0 ? nullptr : static_cast<const Answer*>(answer);
}

const Answer::Setting* setting_of(const crosstune_answer* answer, const char* name) {
    return whole(answer) == nullptr ? nullptr : whole(answer)->find(or_empty(name));
}

void prepare(const Call& call) noexcept {
    guarded(0, [&] { return Client::instance().prepare(call), 0; });
}

/// The caller's own fall-back may suit its problem better than the kernel's default does.
void launch_hook(const char* kernel, const problem_size* sizes, int count,
                 launch_settings& settings) noexcept {
    const Answer* answer = whole(answer_to({Kind::for_launch, kernel}, detail::as_c(sizes), count));
    if (answer != nullptr && answer->launch() && answer->choice().match != Match::by_default) {
        settings = *answer->launch();
    }
}

[[gnu::constructor]] void install_hook() { set_settings_hook(launch_hook); }

} // namespace

#pragma GCC visibility push(default)
extern "C" {

const crosstune_answer* crosstune_look_up(const char* kernel, const crosstune_size* sizes,
                                          int count) {
    return answer_to({Kind::whole, kernel}, sizes, count);
}

const crosstune_answer* crosstune_look_up_on(const char* platform, const char* kernel,
                                             const crosstune_size* sizes, int count) {
    return answer_to({Kind::whole, kernel, or_empty(platform)}, sizes, count);
}

const crosstune_answer* crosstune_choose(const compiled_kernel* kernel, const crosstune_size* sizes,
                                         int count) {
    return answer_to({Kind::among_variants, kernel->name, "", kernel->settings_file}, sizes, count);
}

void crosstune_use(const compiled_kernel* kernel) {
    prepare({Kind::among_variants, kernel->name, "", kernel->settings_file});
}

void crosstune_prepare(const char* kernel) { prepare({Kind::whole, or_empty(kernel)}); }

void crosstune_launch(const crosstune_answer* answer, launch_settings* settings) {
    if (whole(answer) != nullptr) {
        *settings = whole(answer)->launch().value_or(*settings);
    }
}

long crosstune_integer(const crosstune_answer* answer, const char* name, long fallback) {
    const Answer::Setting* setting = setting_of(answer, name);
    return setting == nullptr ? fallback : setting->integer.value_or(fallback);
}

double crosstune_real(const crosstune_answer* answer, const char* name, double fallback) {
    const Answer::Setting* setting = setting_of(answer, name);
    return setting == nullptr ? fallback : setting->real.value_or(fallback);
}

const char* crosstune_text(const crosstune_answer* answer, const char* name, const char* fallback) {
    const Answer::Setting* setting = setting_of(answer, name);
    return setting == nullptr ? fallback : setting->text.c_str();
}

double crosstune_age_s(const crosstune_answer* answer) {
    return guarded(-1.0, [&] {
        return lookup::age_s(answer == nullptr ? "" : answer->measured_at).value_or(-1);
    });
}

const char* crosstune_configure(const char* option, const char* value) {
    return guarded(refused.note, [&]() -> const char* {
        try {
            Client::instance().configure(or_empty(option), or_empty(value));
            return nullptr;
        } catch (const InputError& error) {
            thread_local std::string message;
            message = or_empty(option) + std::string(": ") + error.what();
            return message.c_str();
        }
    });
}

int crosstune_wait(double seconds) {
    constexpr double longest_s = 1e6;
    const std::chrono::duration<double> limit(seconds > 0 ? std::min(seconds, longest_s) : 0);
    return guarded(0, [&] { return Client::instance().wait(limit) ? 1 : 0; });
}

void crosstune_set_compiler(const char* family, int major) {
    guarded(0, [&] { return Client::instance().set_compiler(or_empty(family), major), 0; });
}

} // extern "C"
#pragma GCC visibility pop

} // namespace crosstune::client
