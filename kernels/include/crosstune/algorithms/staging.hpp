// Puts a function's arguments where a launch can reach them, and brings back what it wrote.
#pragma once

#include <crosstune/algorithms/inputs.hpp>
#include <crosstune/algorithms/options.hpp>

#include <cstdint>

namespace crosstune::detail::inline CROSSTUNE_BACKEND {

/// The memory of an argument, if it has any.
struct footprint {
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    bool written = false;
    bool whole = false;
    bool on_host = false;
};

/// An index or a value, which travels with the launch.
template <class Argument>
class staged {
public:
    explicit staged(const Argument& argument) : argument_(argument) {}

    static footprint footprint_of(const Argument& /*argument*/) { return {}; }
    [[nodiscard]] const Argument& accessor() const { return argument_; }
    [[nodiscard]] region written() const { return {}; }
    void copy_back() const {}
    template <class Other>
    void share(const Other& /*first*/) {}

private:
    Argument argument_;
};

template <class T, memory Where, bool Whole>
class staged<array_argument<T, Where, Whole>> {
    using argument = array_argument<T, Where, Whole>;
    static constexpr bool copied = !backend::reaches(Where);
    static constexpr bool reached_on_host = backend::backing(Where) != memory::device;
    static constexpr bool writable = !std::is_const_v<T>;

public:
    explicit staged(const argument& array) : array_(array), copy_(copied ? bytes() : 0) {
        if (copied && array.is_read) {
            copy_bytes<memory::device, Where>(copy_.data(), array.data, bytes());
        }
    }

    static footprint footprint_of(const argument& array) {
        const auto begin = reinterpret_cast<std::uintptr_t>(array.data);
        return {begin, begin + array.size * sizeof(T), writable, Whole, reached_on_host};
    }

    [[nodiscard]] typename argument::accessor accessor() const {
        if constexpr (Whole) {
            return {slice<T>(data(), array_.size)};
        } else {
            return {data()};
        }
    }

    [[nodiscard]] region written() const {
        if constexpr (writable) {
            return {data(), static_cast<index>(bytes())};
        } else {
            return {};
        }
    }

    void copy_back() const {
        if constexpr (copied && writable) {
            copy_bytes<Where, memory::device>(array_.data, copy_.data(), bytes());
        }
    }

    /// A collection that is given again after `first` must show what the function writes there, as
    /// it does where nothing is copied.
    template <class Other>
    void share(const Other& first) {
        if constexpr (!writable && requires { first.copy_of(array_.data); }) {
            if (void* shared = first.copy_of(array_.data); shared != nullptr && reached_on_host) {
                data_ = static_cast<T*>(shared);
            }
        }
    }

    /// Where the function changes the collection that starts at this address, or null.
    [[nodiscard]] void* copy_of(const void* original) const
        requires writable
    {
        return reached_on_host && array_.is_read && array_.data == original ? data_ : nullptr;
    }

private:
    [[nodiscard]] T* data() const { return data_; }
    [[nodiscard]] std::size_t bytes() const { return array_.size * sizeof(T); }

    argument array_;
    allocation<backend::backing(memory::device)> copy_;
    T* data_ = copied ? static_cast<T*>(copy_.data()) : array_.data;
};

/// Where one thread could write what another reads, back ends would give different results.
inline bool collide(const footprint& a, const footprint& b) {
    const bool overlap = a.on_host == b.on_host && a.begin < b.end && b.begin < a.end;
    const bool in_step = a.begin == b.begin && a.end == b.end && !a.whole && !b.whole;
    return a.written && overlap && !in_step;
}

/// Holds the arguments of a function on the device for as long as it lives.
template <class... Argument>
class staged_arguments {
public:
    staged_arguments(const char* algorithm, const std::tuple<Argument...>& arguments)
        : staged_(std::make_from_tuple<std::tuple<staged<Argument>...>>(
              without_collisions(algorithm, arguments, numbers{}))) {
        std::apply([](const auto& first, auto&... other) { (other.share(first), ...); }, staged_);
    }

    /// A body that returns `function(arguments...)` for an index.
    template <class Result, class F>
    [[nodiscard]] auto bind(const F& function) const {
        return std::apply(
            [&](const auto&... each) {
                return call<Result, F, numbers, std::remove_cvref_t<decltype(each.accessor())>...>{
                    {each.accessor()}..., function};
            },
            staged_);
    }

    [[nodiscard]] auto writes() const {
        return std::apply([](const auto&... each) { return std::make_tuple(each.written()...); },
                          staged_);
    }

    void copy_back() const {
        std::apply([](const auto&... each) { (each.copy_back(), ...); }, staged_);
    }

private:
    using numbers = std::index_sequence_for<Argument...>;

    template <std::size_t... Number>
    static const std::tuple<Argument...>&
    without_collisions(const char* algorithm, const std::tuple<Argument...>& arguments,
                       std::index_sequence<Number...> /*numbers*/) {
        const footprint all[]{staged<Argument>::footprint_of(std::get<Number>(arguments))...};
        for (const footprint& a : all) {
            for (const footprint& b : all) {
                if (&a != &b && collide(a, b)) {
                    throw std::invalid_argument(std::string("crosstune: ") + algorithm +
                                                ": a collection that it writes overlaps another "
                                                "argument; give it a copy of that one");
                }
            }
        }
        return arguments; // NOLINT(bugprone-return-const-ref-from-parameter): used at once
    }

    std::tuple<staged<Argument>...> staged_;
};

} // namespace crosstune::detail::inline CROSSTUNE_BACKEND
