// filter and map_filter, which keep the order and call each function once for each element.
// Each part packs what it keeps at the start of its own run of a scratch array. The parts' counts
// then say where each goes in the result.
#pragma once

#include <crosstune/algorithms/objects.hpp>
#include <crosstune/algorithms/parts.hpp>

namespace crosstune::detail::inline CROSSTUNE_BACKEND {

template <class T>
struct candidate {
    T value;
    bool kept;
};

template <class T, class Select>
struct pack_part {
    Select select;
    cut input;
    T* packed;
    index* counts;

    template <class Team>
    CROSSTUNE_INLINE void operator()(index part, Team team) const {
        const span run = input[part];
        index next = run.begin;
        for (index first = run.begin; first < run.end; first += team.size()) {
            const index i = first + team.rank();
            const candidate<T> own = i < run.end ? select(i) : candidate<T>{};
            const running_count<int> kept = team.count(own.kept ? 1 : 0);
            // A lone thread stores regardless, since a branch on the data is mispredicted.
            if (own.kept || backend::is_host) {
                packed[next + kept.before] = own.value;
            }
            next += kept.all;
        }
        if (team.rank() == 0) {
            counts[part] = next - run.begin;
        }
    }
};

/// Replaces each count with the sum of those before it, and puts the total after the last.
struct counts_to_starts {
    index* counts;
    index parts;

    template <class Team>
    CROSSTUNE_INLINE void operator()(index /*part*/, Team team) const {
        index total = 0;
        for (index first = 0; first < parts; first += team.size()) {
            const index i = first + team.rank();
            const running_count<index> kept = team.count(i < parts ? counts[i] : 0);
            if (i < parts) {
                counts[i] = total + kept.before;
            }
            total += kept.all;
        }
        if (team.rank() == 0) {
            counts[parts] = total;
        }
    }
};

template <class T>
struct place_part {
    cut input;
    const T* packed;
    const index* starts;
    T* out;

    template <class Team>
    CROSSTUNE_INLINE void operator()(index part, Team team) const {
        const T* from = packed + input[part].begin;
        T* to = out + starts[part];
        const index count = starts[part + 1] - starts[part];
        for (index i = team.rank(); i < count; i += team.size()) {
            to[i] = from[i];
        }
    }
};

template <class Out, class Select>
Out keep_selected(index count, const Select& select, const launch_settings& settings) {
    using T = typename Out::value_type;
    const cut input{count, backend::parts_for(count, settings)};
    device_buffer<T> packed(count);
    device_buffer<index> starts(input.parts + 1);
    backend::for_parts(input.parts,
                       pack_part<T, Select>{select, input, packed.data(), starts.data()}, settings);
    backend::for_parts(1, counts_to_starts{starts.data(), input.parts}, settings);
    Out out(download_one(starts.data() + input.parts));
    backend::for_parts(input.parts, place_part<T>{input, packed.data(), starts.data(), out.data()},
                       settings);
    return out;
}

/// `select(arguments...)` gives a candidate.
template <class T, memory Wanted, class Select, class... Argument>
buffer<T, Wanted> select_arguments(index count, const Select& select,
                                   const std::tuple<Argument...>& arguments,
                                   const launch_options& options) {
    const staged_arguments<Argument...> on_device("filter", arguments);
    const auto body = on_device.template bind<candidate<T>>(select);
    result_buffer<T, Wanted> out;
    submit(count, options, on_device.writes(), [&](const launch_settings& settings) {
        out = keep_selected<decltype(out)>(count, body, settings);
    });
    return buffer<T, Wanted>(std::move(out));
}

template <class Keep>
struct select_first {
    Keep keep;

    template <class T, class... X>
    CROSSTUNE_INLINE candidate<T> operator()(const T& first, const X&... x) const {
        return {first, keep(first, x...)};
    }
};

template <class T, class F, class Keep>
struct select_mapped {
    F function;
    Keep keep;

    template <class... X>
    CROSSTUNE_INLINE candidate<T> operator()(const X&... x) const {
        const T value = function(x...);
        return {value, keep(value)};
    }
};

template <class T, memory Wanted, class Keep, class... Argument>
auto filter_arguments(index count, const Keep& keep, const std::tuple<Argument...>& arguments,
                      const launch_options& options) {
    if constexpr (check_predicate<Keep, typename Argument::parameter...>()) {
        return select_arguments<T, Wanted>(count, select_first<Keep>{keep}, arguments, options);
    }
}

template <memory Wanted, class F, class Keep, class... Argument>
auto map_filter_arguments(index count, const F& function, const Keep& keep,
                          const std::tuple<Argument...>& arguments, const launch_options& options) {
    if constexpr (check_mapping<F, typename Argument::parameter...>()) {
        using T = result_of<F, typename Argument::parameter...>;
        if constexpr (check_predicate<Keep, const T&>()) {
            return select_arguments<T, Wanted>(count, select_mapped<T, F, Keep>{function, keep},
                                               arguments, options);
        }
    }
}

template <memory Wanted, class Inputs, class Keep>
auto filter_to(const Inputs& in, const Keep& keep, const launch_options& options) {
    if constexpr (check_portable<Keep>()) {
        return filter_arguments<typename Inputs::first_value, Wanted>(
            in.length("filter"), as_filter(keep), in.arguments(), options.or_kernel_of(keep));
    }
}

template <memory Wanted, class Inputs, class F, class Keep>
auto map_filter_to(const Inputs& in, const F& function, const Keep& keep,
                   const launch_options& options) {
    if constexpr (check_portable<F>() && check_portable<Keep>()) {
        return map_filter_arguments<Wanted>(in.length("map_filter"), as_map(function),
                                            as_filter(keep), in.arguments(),
                                            options.or_kernel_of(function).or_kernel_of(keep));
    }
}

} // namespace crosstune::detail::inline CROSSTUNE_BACKEND

namespace crosstune::inline CROSSTUNE_BACKEND {

/// The elements of the first collection for which `keep(elements..., context...)` holds, in order.
template <class In, class Keep>
[[nodiscard]] auto filter(In&& in, const Keep& keep,
                          const launch_options& options = launch_options()) {
    const auto all = detail::inputs_of(in);
    return detail::filter_to<decltype(all)::home>(all, keep, options);
}

/// The values `function(elements..., context...)` for which `keep(value)` holds, in order.
template <class In, class F, class Keep>
[[nodiscard]] auto map_filter(In&& in, const F& function, const Keep& keep,
                              const launch_options& options = launch_options()) {
    const auto all = detail::inputs_of(in);
    return detail::map_filter_to<decltype(all)::home>(all, function, keep, options);
}

} // namespace crosstune::inline CROSSTUNE_BACKEND
