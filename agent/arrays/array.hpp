#pragma once

#include "agent/arrays/conversion.hpp"
#include "agent/arrays/element.hpp"
#include "system/memory_map.hpp"
#include "tuner/kernel/kernel.hpp"
#include "tuner/kernel/portable/layout.hpp"

#include <crosstune/view.hpp>

#include <functional>
#include <span>

namespace crosstune::arrays {

/// One argument's array in one layout, between guard zones, with inaccessible pages beyond them.
/// "Dense" data is the same array in row-major order with no padding.
class Array {
public:
    /// `position` is the argument's. Each core first touches an equal, contiguous part, as a
    /// statically scheduled loop would. The array starts out poisoned.
    Array(const Argument& argument, std::size_t position, Shape shape, Placement placement,
          const std::vector<int>& cores);

    [[nodiscard]] array_handle* handle() { return &handle_; }
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

    /// The array with a guard zone on each side, in whole 8-byte words.
    [[nodiscard]] std::span<std::byte> guarded() const;

    /// Nothing if it is dense, or has more dimensions than the library converts.
    [[nodiscard]] std::optional<Conversion> conversion() const;

    /// Fills it with a value that no computation gives.
    void poison();
    void load(const std::byte* dense);
    /// As `load`, with no other thread, so that the kernel's own threads are left spinning, and
    /// never past the cache.
    void restore(const std::byte* dense);
    void store(std::byte* dense) const;
    /// From now on a write is a crash.
    void make_read_only();

    /// Each returns what is wrong, or nothing.
    [[nodiscard]] std::optional<std::string> check_guards() const;
    /// Unless `expected` has a NaN that was computed, what has its very bits needs no closer look.
    [[nodiscard]] std::optional<std::string>
    compare(const std::byte* expected, const Tolerance& tolerance, bool expects_nan) const;

    /// Whether each element has the bits that it has in `dense`.
    [[nodiscard]] bool equals(const std::byte* dense) const;

    /// Whether any element is no longer poison.
    [[nodiscard]] bool was_written() const;

private:
    /// Elements `first` to `first + count` of the dense order lie `stride` apart from `offset`.
    struct Run {
        std::int64_t first;
        std::int64_t count;
        std::int64_t offset;
        std::int64_t stride;
    };
    using VisitRun = std::function<void(const Run&)>;
    using VisitPart = std::function<void(std::int64_t begin, std::int64_t end)>;

    void in_parts(std::int64_t count, std::int64_t least, const VisitPart& visit) const;
    void poison_part(std::int64_t begin, std::int64_t end);
    void each_run(std::int64_t begin, std::int64_t end, const VisitRun& visit) const;
    void load_run(const Run& run, const std::byte* dense);
    [[nodiscard]] std::string element_name(std::int64_t number) const;

    template <class T>
    [[nodiscard]] T* elements() const {
        return static_cast<T*>(handle_.data);
    }

    const Argument& argument_;
    std::size_t position_;
    Shape shape_;
    Placement placement_;
    const std::vector<int>& cores_;
    std::int64_t count_ = 1;
    bool dense_;
    std::size_t bytes_;
    /// The array and its guard zones.
    std::size_t zone_bytes_;
    MemoryMap memory_;
    array_handle handle_{};
};

} // namespace crosstune::arrays
