// The algorithms that visit every index once: map, map_into, mmap and launch.
#pragma once

#include <crosstune/algorithms/objects.hpp>
#include <crosstune/algorithms/staging.hpp>

namespace crosstune::detail::inline CROSSTUNE_BACKEND {

template <class F, class... Argument>
void visit_all(const char* algorithm, index count, const F& function,
               const std::tuple<Argument...>& arguments, const launch_options& options) {
    const staged_arguments<Argument...> on_device(algorithm, arguments);
    const auto body = on_device.template bind<void>(function);
    submit(count, options, on_device.writes(),
           [&](const launch_settings& settings) { backend::for_each(count, body, settings); });
    on_device.copy_back();
}

template <class F>
struct assigning {
    F function;

    template <class T, class... X>
    CROSSTUNE_INLINE void operator()(T& out, const X&... x) const {
        out = function(x...);
    }
};

template <class T, memory Where, class F, class... Argument>
void map_arguments_into(array_argument<T, Where> out, const F& function,
                        const std::tuple<Argument...>& arguments, const launch_options& options) {
    if constexpr (check_mapping<F, typename Argument::parameter...>()) {
        constexpr bool fits =
            std::is_assignable_v<T&, result_of<F, typename Argument::parameter...>>;
        static_assert(fits, "crosstune: map_into needs an output that is not const, and whose "
                            "elements can be set to the function's result");
        if constexpr (fits) {
            out.is_read = false;
            visit_all("map", out.size, assigning<F>{function},
                      std::tuple_cat(std::make_tuple(out), arguments), options);
        }
    }
}

template <memory Wanted, class F, class... Argument>
auto map_arguments(index count, const F& function, const std::tuple<Argument...>& arguments,
                   const launch_options& options) {
    if constexpr (check_mapping<F, typename Argument::parameter...>()) {
        using result = result_of<F, typename Argument::parameter...>;
        result_buffer<result, Wanted> out(count);
        map_arguments_into(array_of(out), function, arguments, options);
        return buffer<result, Wanted>(std::move(out));
    }
}

template <memory Wanted, class Inputs, class F>
auto map_to(const Inputs& in, const F& function, const launch_options& options) {
    if constexpr (check_portable<F>()) {
        return map_arguments<Wanted>(in.length("map"), as_map(function), in.arguments(),
                                     options.or_kernel_of(function));
    }
}

/// A function that took its element by value would compile, and change nothing.
template <class F, class T, class... Other>
constexpr bool check_in_place() {
    static_assert(!std::is_const_v<std::remove_reference_t<T>>,
                  "crosstune: mmap changes its first collection, so that cannot be const");
    if constexpr (!std::is_const_v<std::remove_reference_t<T>>) {
        if constexpr (check_callable<F, T, Other...>()) {
            constexpr bool by_reference = !callable_with<F, std::remove_reference_t<T>, Other...>;
            static_assert(
                by_reference,
                "crosstune: mmap's function must take its first parameter as T& or auto&");
            return by_reference;
        }
    }
    return false;
}

template <class F, class... Argument>
void mmap_arguments(index count, const F& function, const std::tuple<Argument...>& arguments,
                    const launch_options& options) {
    if constexpr (check_in_place<F, typename Argument::parameter...>()) {
        visit_all("mmap", count, function, arguments, options);
    }
}

template <class F, class... Argument>
void launch_arguments(index count, const F& body, const std::tuple<Argument...>& arguments,
                      const launch_options& options) {
    constexpr bool callable = callable_with<F, typename Argument::parameter...>;
    static_assert(callable, "crosstune: launch's function must be const, and take an index, a "
                            "slice of each collection and then the context");
    if (count < 0) {
        throw std::invalid_argument("crosstune: launch: the count is " + std::to_string(count));
    }
    if constexpr (callable) {
        visit_all("launch", count, body, arguments, options);
    }
}

} // namespace crosstune::detail::inline CROSSTUNE_BACKEND

namespace crosstune::inline CROSSTUNE_BACKEND {

/// A buffer of `function(elements..., context...)`, where the first collection lives.
template <class In, class F>
[[nodiscard]] auto map(In&& in, const F& function,
                       const launch_options& options = launch_options()) {
    const auto all = detail::inputs_of(in);
    return detail::map_to<decltype(all)::home>(all, function, options);
}

/// As `map`, into a collection that exists. That may be one of the inputs.
template <collection Out, class In, class F>
void map_into(Out&& out, In&& in, const F& function,
              const launch_options& options = launch_options()) {
    const auto all = detail::inputs_of(in);
    const auto output = std::get<0>(over(out).arrays);
    if (const index count = all.length("map_into"); count != output.size) {
        throw std::invalid_argument("crosstune: map_into: the output has " +
                                    std::to_string(output.size) + " elements, but the input has " +
                                    std::to_string(count));
    }
    if constexpr (detail::check_portable<F>()) {
        detail::map_arguments_into(output, detail::as_map(function), all.arguments(),
                                   options.or_kernel_of(function));
    }
}

/// Calls `function(element&, other elements..., context...)`, which changes the first collection.
template <class In, class F>
void mmap(In&& in, const F& function, const launch_options& options = launch_options()) {
    const auto all = detail::inputs_of(in);
    if constexpr (detail::check_portable<F>()) {
        detail::mmap_arguments(all.length("mmap"), detail::as_mmap(function),
                               all.template arguments<true>(), options.or_kernel_of(function));
    }
}

/// Calls `body(i, slices..., context...)` for each index below `count`. The collections may have
/// any lengths, and those that are not const may be written.
template <class In, class F>
void launch(index count, In&& in, const F& body, const launch_options& options = launch_options()) {
    const auto all = detail::inputs_of(in);
    const auto slices = std::apply(
        [](const auto&... array) {
            return std::make_tuple(detail::index_argument{}, array.whole()...);
        },
        all.arrays);
    if constexpr (detail::check_portable<F>()) {
        detail::launch_arguments(count, body, std::tuple_cat(slices, all.context),
                                 options.or_kernel_of(body));
    }
}

} // namespace crosstune::inline CROSSTUNE_BACKEND
