#pragma once

#include "agent/arrays/element.hpp"
#include "system/memory_map.hpp"
#include "tuner/kernel/instance.hpp"

namespace crosstune::worker {

/// How one output is held against its answer.
struct Comparison {
    arrays::Tolerance tolerance;
    /// The answer has a NaN that was computed.
    bool expects_nan = false;
    /// Of an in-out array that the answer changes in most elements, however little.
    bool must_change = false;
};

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

    [[nodiscard]] Comparison& comparison(std::size_t argument) const {
        return reinterpret_cast<Comparison*>(memory_.data())[argument];
    }

    void make_writable() const { memory_.protect(0, offsets_.back(), PROT_READ | PROT_WRITE); }
    /// From now on it is writable, and what this process writes reaches no other.
    void detach() const;

    /// Makes it writable and applies the fills, with their files in `folder`.
    void fill(const std::filesystem::path& folder, const Problem& problem,
              const std::vector<int>& cores);

    /// An array of structs and its fields hold the same inputs. These copy one to the other.
    void interleave_inputs() const;
    void separate_inputs() const;

private:
    const Kernel& kernel_;
    const Instance& instance_;
    /// Two for each argument, and then the end.
    std::vector<std::size_t> offsets_;
    int fd_;
    MemoryMap memory_;
};

} // namespace crosstune::worker
