// Which cores a thread runs on.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

namespace crosstune::inline system {

/// Those that the calling thread may use.
std::vector<int> affinity();

double load_average();

/// `0-3,8`. Throws InputError.
std::vector<int> parse_cores(std::string_view text);

/// An affinity, made ahead of time so that it can be applied between fork and exec.
class CoreMask {
public:
    explicit CoreMask(const std::vector<int>& cores);
    /// To the calling thread. An empty mask changes nothing.
    void apply() const;

private:
    std::vector<unsigned long> words_;
};

/// Runs `task(i)` on a thread pinned to `cores[i]`, for each i, and waits for all.
/// Rethrows the first exception.
void on_each_core(const std::vector<int>& cores, const std::function<void(std::size_t)>& task);

/// Calls `task(i)` for each i below `count`, in order, on as many threads as there are cores.
void share_among(const std::vector<int>& cores, std::size_t count,
                 const std::function<void(std::size_t)>& task);

/// Of the calling thread alone, by that many steps of `nice`.
void lower_thread_priority(int steps);

} // namespace crosstune::inline system
