// Algorithms in a row, each on the result of the one before, which stays on the device.
#pragma once

#include <crosstune/algorithms/run.hpp>

namespace crosstune::detail::inline CROSSTUNE_BACKEND {

/// An mmap as a map, for a chain's input, which is the caller's and is left alone.
template <class T, class F>
struct on_a_copy {
    F function;

    template <class... X>
    CROSSTUNE_FUNCTION T operator()(T copy, const X&... x) const {
        function(copy, x...);
        return copy;
    }
};

template <class T, class F, class First, class... Other>
auto mmap_a_copy(index count, const F& function, const std::tuple<First, Other...>& arguments,
                 const launch_options& options) {
    if constexpr (check_in_place<F, T&, typename Other::parameter...>()) {
        return map_arguments<memory::device>(count, on_a_copy<T, F>{function}, arguments, options);
    }
}

template <algorithm_kind Kind, class First, class Second, class... Context>
struct step {
    static constexpr bool reduces =
        Kind == algorithm_kind::reduce || Kind == algorithm_kind::map_reduce;

    First first;
    Second second;
    std::tuple<Context...> context;

    template <class Inputs>
    auto begin(const Inputs& in, const launch_options& options) const {
        const auto all = with_context(in);
        if constexpr (Kind != algorithm_kind::mmap) {
            return run_as<Kind, memory::device>(all, first, second, options);
        } else if constexpr (check_portable<First>()) {
            return mmap_a_copy<typename Inputs::first_value>(
                all.length("mmap"), as_mmap(first), all.arguments(), options.or_kernel_of(first));
        }
    }

    template <class T>
    auto follow(device_buffer<T> before, const launch_options& options) const {
        if constexpr (Kind == algorithm_kind::mmap) {
            crosstune::mmap(with_context(over(before)), first, options);
            return before;
        } else {
            return begin(over(before), options);
        }
    }

    template <class Inputs>
    auto with_context(const Inputs& in) const {
        return std::apply([&](const Context&... own) { return in.with(own...); }, context);
    }
};

} // namespace crosstune::detail::inline CROSSTUNE_BACKEND

namespace crosstune::inline CROSSTUNE_BACKEND {

/// Starts as `chain()`. It owns its functions and their context, and can be run many times. Adding
/// a step uses a chain up, so extend one that has a name through `std::move`.
template <class... Step>
class chain {
    using kind = detail::algorithm_kind;

public:
    chain() = default;
    explicit chain(std::tuple<Step...> steps) : steps_(std::move(steps)) {}

    template <class F, class... Context>
    [[nodiscard]] auto map(F function, Context... context) && {
        return add<kind::map>(function, nullptr, std::move(context)...);
    }

    template <class F, class... Context>
    [[nodiscard]] auto mmap(F function, Context... context) && {
        return add<kind::mmap>(function, nullptr, std::move(context)...);
    }

    template <class Keep, class... Context>
    [[nodiscard]] auto filter(Keep keep, Context... context) && {
        return add<kind::filter>(keep, nullptr, std::move(context)...);
    }

    template <class Operation>
    [[nodiscard]] auto reduce(Operation operation) && {
        return add<kind::reduce>(operation, nullptr);
    }

    template <class F, class Keep, class... Context>
    [[nodiscard]] auto map_filter(F function, Keep keep, Context... context) && {
        return add<kind::map_filter>(function, keep, std::move(context)...);
    }

    template <class F, class Operation, class... Context>
    [[nodiscard]] auto map_reduce(F function, Operation operation, Context... context) && {
        return add<kind::map_reduce>(function, operation, std::move(context)...);
    }

    /// Adds an algorithm object.
    template <class Algorithm, class... Context>
    [[nodiscard]] auto then(Algorithm algorithm, Context... context) && {
        return add<detail::kind_of<Algorithm>()>(algorithm, algorithm, std::move(context)...);
    }

    /// Gives the last step's result: a value, or a buffer where the first collection lives.
    template <class In>
    [[nodiscard]] auto run(In&& in, const launch_options& options = launch_options()) const {
        static_assert(sizeof...(Step) > 0, "crosstune: a chain needs a step before it can run");
        const auto all = detail::inputs_of(in);
        return finish<1, decltype(all)::home>(std::get<0>(steps_).begin(all, options), options);
    }

private:
    static constexpr bool reduces = (Step::reduces || ...);

    template <kind Kind, class First, class Second, class... Context>
    auto add(const First& first, const Second& second, Context... context) {
        static_assert(!reduces, "crosstune: a reduction gives one value, so it must be the last "
                                "step of a chain");
        static_assert(
            !(std::is_pointer_v<Context> || ...),
            "crosstune: a chain owns its context, so give it a std::vector or std::array, "
            "not a pointer or a C array");
        using added = detail::step<Kind, First, Second, Context...>;
        added last{first, second, std::tuple<Context...>(std::move(context)...)};
        return chain<Step..., added>(
            std::tuple_cat(std::move(steps_), std::make_tuple(std::move(last))));
    }

    /// Each intermediate is freed as soon as the next step is done with it.
    template <std::size_t Next, memory Wanted, class Result>
    auto finish(Result so_far, [[maybe_unused]] const launch_options& options) const {
        if constexpr (Next < sizeof...(Step)) {
            auto result = std::get<Next>(steps_).follow(std::move(so_far), options);
            return finish<Next + 1, Wanted>(std::move(result), options);
        } else if constexpr (reduces) {
            return so_far;
        } else {
            return buffer<typename Result::value_type, Wanted>(std::move(so_far));
        }
    }

    std::tuple<Step...> steps_;
};

} // namespace crosstune::inline CROSSTUNE_BACKEND
