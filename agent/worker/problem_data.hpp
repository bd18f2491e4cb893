#pragma once

#include "agent/worker/memory_map.hpp"
#include "tuner/kernel/instance.hpp"

namespace crosstune {

/// The inputs and the expected outputs of one problem, dense, in memory that workers share.
/// It is read-only except while it is being prepared.
class ProblemData {
public:
    /// The kernel and the instance must outlive it.
    ProblemData(const Kernel& kernel, const Instance& instance, int fd);

    [[nodiscard]] std::byte* input(std::size_t argument) const {
        return memory_.data() + offsets_[2 * argument];
    }
    [[nodiscard]] std::byte* expected(std::size_t argument) const {
        return memory_.data() + offsets_[2 * argument + 1];
    }

    /// Makes it writable and applies the fills, with their files in `folder`.
    void fill(const std::filesystem::path& folder, const Problem& problem,
              const std::vector<int>& cores);

private:
    const Kernel& kernel_;
    const Instance& instance_;
    /// Two for each argument, and then the end.
    std::vector<std::size_t> offsets_;
    MemoryMap memory_;
};

} // namespace crosstune
