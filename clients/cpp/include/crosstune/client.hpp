// The C interface in the manner of C++. Including it anywhere in a program also makes
// `tuned_settings` answer from the client, in every library of that program.
#pragma once

#include <crosstune/client.h>
#include <crosstune/tuned.hpp>

#include <type_traits>

namespace crosstune {

/// What `crosstune export --format header` says of a kernel.
struct compiled_kernel {
    const char* name;
    const char* settings_file;
};

#pragma GCC visibility push(default)
extern "C" {
const crosstune_answer* crosstune_choose(const compiled_kernel* kernel, const crosstune_size* sizes,
                                         int count);
void crosstune_use(const compiled_kernel* kernel);
void crosstune_launch(const crosstune_answer* answer, launch_settings* settings);
}
#pragma GCC visibility pop

namespace detail {
inline const crosstune_size* as_c(const problem_size* sizes) {
    static_assert(sizeof(crosstune_size) == sizeof(problem_size));
    return reinterpret_cast<const crosstune_size*>(sizes);
}
} // namespace detail

/// As cheap to copy as a pointer. `->` gives the members of `crosstune_answer`.
class answer {
public:
    explicit answer(const crosstune_answer* found) noexcept : found_(found) {}

    explicit operator bool() const noexcept { return found_->found != 0; }
    const crosstune_answer* operator->() const noexcept { return found_; }

    long integer(const char* name, long fallback) const noexcept {
        return crosstune_integer(found_, name, fallback);
    }
    double real(const char* name, double fallback) const noexcept {
        return crosstune_real(found_, name, fallback);
    }
    const char* text(const char* name, const char* fallback) const noexcept {
        return crosstune_text(found_, name, fallback);
    }
    [[nodiscard]] double age_s() const noexcept { return crosstune_age_s(found_); }

    /// For a queue of the portable library; `fallback` if the answer is not of a portable kernel.
    [[nodiscard]] launch_settings launch(launch_settings fallback = {}) const noexcept {
        crosstune_launch(found_, &fallback);
        return fallback;
    }

private:
    const crosstune_answer* found_;
};

// NOLINTBEGIN(modernize-avoid-c-arrays): only these take their length from a braced list.

/// As in `look_up("blur", {{"nx", nx}, {"ny", ny}})`.
template <int Count>
answer look_up(const char* kernel, const problem_size (&sizes)[Count]) noexcept {
    return answer(crosstune_look_up(kernel, detail::as_c(sizes), Count));
}

/// The best settings among those that the header's variants can run. For one problem, a process
/// always gets the same variant; a refresh changes only the settings that are applied at launch.
template <int Count>
answer choose(const compiled_kernel& kernel, const problem_size (&sizes)[Count]) noexcept {
    return answer(crosstune_choose(&kernel, detail::as_c(sizes), Count));
}

// NOLINTEND(modernize-avoid-c-arrays)

/// These two are for the default problem.
inline answer look_up(const char* kernel) noexcept {
    return answer(crosstune_look_up(kernel, nullptr, 0));
}
inline answer choose(const compiled_kernel& kernel) noexcept {
    return answer(crosstune_choose(&kernel, nullptr, 0));
}

/// Starts to refresh the kernel's settings, and has `tuned_settings` follow the header from now
/// on. The first `choose` does both too.
inline void use(const compiled_kernel& kernel) noexcept { crosstune_use(&kernel); }

/// Calls `body` with the answer's variant as a constant, so that each of them is compiled.
/// Returns false, with no call, if the answer has none.
template <int Count, class Body>
bool with_variant(answer chosen, Body&& body) {
    if constexpr (Count == 0) {
        return false;
    } else {
        if (chosen->variant != Count - 1) {
            return with_variant<Count - 1>(chosen, body);
        }
        body(std::integral_constant<int, Count - 1>{});
        return true;
    }
}

} // namespace crosstune
