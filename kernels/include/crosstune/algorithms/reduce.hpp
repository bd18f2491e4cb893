// reduce and map_reduce. Each part's team combines its terms, and one team then the parts' totals.
#pragma once

#include <crosstune/algorithms/operations.hpp>
#include <crosstune/algorithms/parts.hpp>

namespace crosstune::detail::inline CROSSTUNE_BACKEND {

template <class T, class Term, class Combine>
struct total_of_part {
    Term term;
    Combine combine;
    T identity;
    cut input;
    T* totals;

    template <class Team>
    CROSSTUNE_INLINE void operator()(index part, Team team) const {
        T total = identity;
        if constexpr (backend::is_host) {
            total = total_of_run(input[part]);
        } else {
            // Neighbouring threads read neighbouring elements.
            const index stride = input.parts * team.size();
            for (index i = part * team.size() + team.rank(); i < input.count; i += stride) {
                total = combine(total, term(i));
            }
        }
        total = team.combine(total, combine);
        if (team.rank() == 0) {
            totals[part] = total;
        }
    }

    /// Numbers go into several totals side by side, which a compiler may vectorise as it is.
    CROSSTUNE_INLINE T total_of_run(span run) const {
        constexpr index lanes = std::is_arithmetic_v<T> ? 128 / sizeof(T) : 1;
        T of_lane[lanes];
        for (T& total : of_lane) {
            total = identity;
        }
        index i = run.begin;
        for (; i + lanes <= run.end; i += lanes) {
            for (index lane = 0; lane < lanes; ++lane) {
                of_lane[lane] = combine(of_lane[lane], term(i + lane));
            }
        }
        for (; i < run.end; ++i) {
            of_lane[0] = combine(of_lane[0], term(i));
        }
        for (index lane = 1; lane < lanes; ++lane) {
            of_lane[0] = combine(of_lane[0], of_lane[lane]);
        }
        return of_lane[0];
    }
};

template <class T>
struct stored_term {
    const T* terms;

    CROSSTUNE_INLINE T operator()(index i) const { return terms[i]; }
};

template <class T, class Term, class Combine>
T combine_terms(index count, const Term& term, const Combine& combine, const T& identity,
                const launch_settings& settings) {
    const index parts = backend::parts_for(count, settings);
    device_buffer<T> totals(parts + 1);
    T* const total = totals.data() + parts;
    using first = total_of_part<T, Term, Combine>;
    using second = total_of_part<T, stored_term<T>, Combine>;
    backend::for_parts(parts, first{term, combine, identity, {count, parts}, totals.data()},
                       settings);
    backend::for_parts(1, second{{totals.data()}, combine, identity, {parts, 1}, total}, settings);
    return download_one(total);
}

/// Its result, the type of the total, is what it takes too. `Term` converts to that.
template <class Combine, class Term>
concept combines =
    element<result_of<Combine, const Term&, const Term&>> &&
    std::is_convertible_v<Term, result_of<Combine, const Term&, const Term&>> &&
    requires(const Combine& combine, result_of<Combine, const Term&, const Term&> total) {
        total = combine(std::as_const(total), std::as_const(total));
    };

template <class F, class Operation, class... Argument>
auto reduce_arguments(index count, const F& function, const Operation& operation,
                      const std::tuple<Argument...>& arguments, const launch_options& options) {
    if constexpr (check_mapping<F, typename Argument::parameter...>()) {
        using term = result_of<F, typename Argument::parameter...>;
        const auto combine = as_reduce(function_of(operation));
        using combiner = std::remove_const_t<decltype(combine)>;
        static_assert(combines<combiner, term>,
                      "crosstune: a reduction's operation must be const, take two terms and return "
                      "their combination");
        if constexpr (combines<combiner, term>) {
            using total_type = result_of<combiner, const term&, const term&>;
            const auto identity = identity_of<total_type>(operation);
            const staged_arguments<Argument...> on_device("reduce", arguments);
            const auto body = on_device.template bind<total_type>(function);
            total_type total = identity;
            submit(count, options, on_device.writes(), [&](const launch_settings& settings) {
                total = combine_terms(count, body, combine, identity, settings);
            });
            return total;
        }
    }
}

struct unchanged {
    template <class T>
    CROSSTUNE_FUNCTION T operator()(const T& value) const {
        return value;
    }
};

} // namespace crosstune::detail::inline CROSSTUNE_BACKEND

namespace crosstune::inline CROSSTUNE_BACKEND {

/// Combines `function(elements..., context...)` of every index, and stores none of them.
template <class In, class F, class Operation>
[[nodiscard]] auto map_reduce(In&& in, const F& function, const Operation& operation,
                              const launch_options& options = launch_options()) {
    const auto all = detail::inputs_of(in);
    using combiner = std::remove_cvref_t<decltype(detail::function_of(operation))>;
    if constexpr (detail::check_portable<F>() && detail::check_portable<combiner>()) {
        return detail::reduce_arguments(all.length("map_reduce"), detail::as_map(function),
                                        operation, all.arguments(),
                                        options.or_kernel_of(function).or_kernel_of(operation));
    }
}

/// Combines the elements of one collection. With none, it gives the operation's identity.
template <class In, class Operation>
[[nodiscard]] auto reduce(In&& in, const Operation& operation,
                          const launch_options& options = launch_options()) {
    const auto all = detail::inputs_of(in);
    constexpr bool single = std::tuple_size_v<decltype(all.arguments())> == 1;
    static_assert(single, "crosstune: reduce takes one collection and no context; for more, use "
                          "map_reduce");
    if constexpr (single) {
        return crosstune::map_reduce(all, detail::unchanged{}, operation, options);
    }
}

} // namespace crosstune::inline CROSSTUNE_BACKEND
