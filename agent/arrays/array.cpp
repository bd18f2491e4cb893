#include "agent/arrays/array.hpp"

#include "agent/platform/node/node.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <mutex>

namespace crosstune::arrays {
namespace {

// Multiples of every page size in use.
constexpr std::size_t guard_bytes = std::size_t{64} << 10;
constexpr std::size_t fence_bytes = std::size_t{64} << 20;
/// Arrays start this far apart within a page, so that they do not all share cache sets.
constexpr std::size_t stagger_bytes = 320;
constexpr std::int64_t parallel_from = 1 << 18;
/// After a call, OpenMP's threads spin for some milliseconds, and other threads wait for the cores.
constexpr std::int64_t parallel_after_call_from = 1 << 22;

/// Nearly every element of a correct variant passes this cheaper test.
template <class T>
bool clearly_agrees(T got, T expected, const Tolerance& tolerance) {
    if constexpr (Floating<T>) {
        const double wanted = expected;
        return std::abs(got - wanted) < tolerance.around(wanted);
    } else {
        return false;
    }
}

template <class T>
std::string describe_mismatch(T got, T expected, T poison) {
    if (same_bits(expected, poison)) {
        return fmt::format("was set to {}, and the reference leaves it unwritten", +got);
    }
    if (same_bits(got, poison)) {
        return fmt::format("was not written; expected {}", +expected);
    }
    if (std::isnan(static_cast<double>(expected))) {
        return R"(is NaN in the expected output, which never passes (an array that is read too needs the role "inout"))";
    }
    return fmt::format("is {}; expected {}", +got, +expected);
}

} // namespace

Array::Array(const Argument& argument, std::size_t position, Shape shape, Placement placement,
             const std::vector<int>& cores)
    : argument_(argument), position_(position), shape_(std::move(shape)),
      placement_(std::move(placement)), cores_(cores),
      dense_(placement_ == place(parse_layout("row", shape_.size()), shape_, 1)),
      bytes_(placement_.elements * element_bytes(argument.type)),
      zone_bytes_((bytes_ / guard_bytes + 4) * guard_bytes),
      memory_(zone_bytes_ + 2 * fence_bytes, PROT_NONE) {
    memory_.protect(fence_bytes, zone_bytes_, PROT_READ | PROT_WRITE);
    std::byte* zone = memory_.data() + fence_bytes;
    handle_.data = zone + guard_bytes + position * stagger_bytes % 4096;
    for (std::size_t d = 0; d < shape_.size(); ++d) {
        count_ *= shape_[d];
        if (d < max_rank) {
            handle_.extent[d] = shape_[d];
            handle_.stride[d] = placement_.strides[d];
        }
    }
    in_parts(placement_.elements, parallel_from,
             [this](std::int64_t begin, std::int64_t end) { poison_part(begin, end); });
    with_element_type(argument.type, [&]<class T>(T) {
        const T guard = marker<T>(position, true);
        std::fill(reinterpret_cast<T*>(zone), elements<T>(), guard);
        std::fill(elements<T>() + placement_.elements, reinterpret_cast<T*>(zone + zone_bytes_),
                  guard);
    });
}

std::span<std::byte> Array::guarded() const {
    return {static_cast<std::byte*>(handle_.data) - guard_bytes,
            (bytes_ + 7) / 8 * 8 + 2 * guard_bytes};
}

void Array::in_parts(std::int64_t count, std::int64_t least, const VisitPart& visit) const {
    if (count < least) {
        visit(0, count);
        return;
    }
    const std::int64_t share = (count - 1) / std::ssize(cores_) + 1;
    on_each_core(cores_, [&](std::size_t i) {
        const std::int64_t begin = std::min(count, share * static_cast<std::int64_t>(i));
        visit(begin, std::min(count, begin + share));
    });
}

void Array::each_run(std::int64_t begin, std::int64_t end, const VisitRun& visit) const {
    if (dense_) {
        visit({begin, end - begin, begin, 1});
        return;
    }
    const std::int64_t lanes = placement_.lanes;
    while (begin < end) {
        const std::int64_t last = begin % shape_.back();
        Run run{begin, std::min(end - begin, shape_.back() - last),
                last / lanes * placement_.strides.back() + last % lanes, placement_.strides.back()};
        if (lanes > 1) {
            run.count = std::min(run.count, lanes - last % lanes);
            run.stride = 1;
        }
        std::int64_t rest = begin / shape_.back();
        for (std::size_t d = shape_.size() - 1; d-- > 0; rest /= shape_[d]) {
            run.offset += rest % shape_[d] * placement_.strides[d];
        }
        visit(run);
        begin += run.count;
    }
}

void Array::poison_part(std::int64_t begin, std::int64_t end) {
    with_element_type(argument_.type, [&]<class T>(T) {
        std::array<T, 4096 / sizeof(T)> page{};
        page.fill(marker<T>(position_, false));
        for (std::int64_t at = begin; at < end; at += std::ssize(page)) {
            std::copy_n(page.data(), std::min(std::ssize(page), end - at), elements<T>() + at);
        }
    });
}

void Array::poison() {
    in_parts(placement_.elements, parallel_after_call_from,
             [this](std::int64_t begin, std::int64_t end) { poison_part(begin, end); });
}

void Array::load_run(const Run& run, const std::byte* dense) {
    with_element_type(argument_.type, [&]<class T>(T) {
        const T* from = reinterpret_cast<const T*>(dense) + run.first;
        T* to = elements<T>() + run.offset;
        if (run.stride == 1) {
            std::copy_n(from, run.count, to);
            return;
        }
        for (std::int64_t i = 0; i < run.count; ++i) {
            to[i * run.stride] = from[i];
        }
    });
}

std::optional<Conversion> Array::conversion() const {
    if (dense_ || shape_.size() > max_rank) {
        return std::nullopt;
    }
    return Conversion{shape_, placement_, element_bytes(argument_.type), cores_};
}

void Array::load(const std::byte* dense) {
    if (const auto tiled = conversion()) {
        tiled->from_dense(dense, elements<std::byte>());
        return;
    }
    in_parts(count_, parallel_from, [&](std::int64_t begin, std::int64_t end) {
        each_run(begin, end, [&](const Run& run) { load_run(run, dense); });
    });
}

void Array::restore(const std::byte* dense) {
    each_run(0, count_, [&](const Run& run) { load_run(run, dense); });
}

void Array::store(std::byte* dense) const {
    if (const auto tiled = conversion()) {
        tiled->to_dense(elements<std::byte>(), dense);
        return;
    }
    with_element_type(argument_.type, [&]<class T>(T) {
        in_parts(count_, parallel_from, [&](std::int64_t begin, std::int64_t end) {
            each_run(begin, end, [&](const Run& run) {
                for (std::int64_t i = 0; i < run.count; ++i) {
                    reinterpret_cast<T*>(dense)[run.first + i] =
                        elements<T>()[run.offset + i * run.stride];
                }
            });
        });
    });
}

void Array::make_read_only() { memory_.protect(fence_bytes, zone_bytes_, PROT_READ); }

bool Array::was_written() const {
    return with_element_type(argument_.type, [&]<class T>(T) {
        return std::any_of(elements<T>(), elements<T>() + placement_.elements,
                           [&](T value) { return !same_bits(value, marker<T>(position_, false)); });
    });
}

std::optional<std::string> Array::check_guards() const {
    return with_element_type(argument_.type, [&]<class T>(T) -> std::optional<std::string> {
        const auto changed = [&](T value) { return !same_bits(value, marker<T>(position_, true)); };
        T* zone = reinterpret_cast<T*>(memory_.data() + fence_bytes);
        T* zone_end = reinterpret_cast<T*>(memory_.data() + fence_bytes + zone_bytes_);
        const T* found = std::find_if(zone, elements<T>(), changed);
        if (found == elements<T>()) {
            found = std::find_if(elements<T>() + placement_.elements, zone_end, changed);
        }
        if (found == zone_end) {
            return std::nullopt;
        }
        return fmt::format("wrote out of bounds: element {} of {}, which has {}",
                           found - elements<T>(), argument_.name, placement_.elements);
    });
}

std::string Array::element_name(std::int64_t number) const {
    std::string subscripts;
    for (std::size_t d = shape_.size(); d-- > 0; number /= shape_[d]) {
        subscripts.insert(0, fmt::format("[{}]", number % shape_[d]));
    }
    return argument_.name + subscripts;
}

bool Array::equals(const std::byte* dense) const {
    bool equal = true;
    with_element_type(argument_.type, [&]<class T>(T) {
        each_run(0, count_, [&](const Run& run) {
            const T* other = reinterpret_cast<const T*>(dense) + run.first;
            for (std::int64_t i = 0; equal && i < run.count; ++i) {
                equal = same_bits(elements<T>()[run.offset + i * run.stride], other[i]);
            }
        });
    });
    return equal;
}

std::optional<std::string> Array::compare(const std::byte* expected, const Tolerance& tolerance,
                                          bool expects_nan) const {
    std::mutex mutex;
    std::int64_t wrong = 0;
    std::int64_t first_wrong = count_;
    std::string description;
    double atol = 0;
    const auto compare_run = [&]<class T>(T poison, const Run& run) {
        const T* got = elements<T>() + run.offset;
        const T* wanted = reinterpret_cast<const T*>(expected) + run.first;
        if (!expects_nan && run.stride == 1 &&
            std::memcmp(static_cast<const void*>(got), wanted, run.count * sizeof(T)) == 0) {
            return;
        }
        std::int64_t here = 0;
        std::int64_t first = 0;
        for (std::int64_t i = run.count; i-- > 0;) {
            const T value = got[i * run.stride];
            if (!clearly_agrees(value, wanted[i], tolerance) &&
                !agrees(value, wanted[i], poison, tolerance)) {
                ++here;
                first = i;
            }
        }
        if (here > 0) {
            const std::scoped_lock lock(mutex);
            wrong += here;
            if (run.first + first < first_wrong) {
                first_wrong = run.first + first;
                description = describe_mismatch(got[first * run.stride], wanted[first], poison);
                atol = tolerance.atol_at(static_cast<double>(wanted[first]));
            }
        }
    };
    with_element_type(argument_.type, [&]<class T>(T) {
        in_parts(count_, parallel_after_call_from, [&](std::int64_t begin, std::int64_t end) {
            each_run(begin, end,
                     [&](const Run& run) { compare_run(marker<T>(position_, false), run); });
        });
    });
    if (wrong == 0) {
        return std::nullopt;
    }
    const std::string fitted =
        fmt::format("; rtol {:.2g} and atol {:.2g}, as fitted to the data", tolerance.rtol, atol);
    return fmt::format("{} {} ({} of {} elements wrong{})", element_name(first_wrong), description,
                       wrong, count_, argument_.states_rtol && argument_.states_atol ? "" : fitted);
}

} // namespace crosstune::arrays
