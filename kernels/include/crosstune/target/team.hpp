// A team under OpenMP target. Its first thread runs the body, and each step is a parallel loop.
#pragma once

#include <crosstune/teams/shape.hpp>

#include <omp.h>

namespace crosstune::detail {

template <class Shape>
struct target_team : parallel_steps<target_team<Shape>> {
    typename Shape::scratch& scratch;
    typename Shape::own* own;

    CROSSTUNE_INLINE void barrier() const {}

    template <class Step>
    void each(const Step& step) const {
        typename Shape::own* all = own;
        const auto at = [&](index member) { run_step(step, member, all[member]); };
#pragma omp parallel for
        for (index member = 0; member < Shape::members; ++member) {
            at(member);
        }
    }

    template <class Nest, class Body>
    void for_each(const Nest& loops, const Body& body) const {
        const index points = points_of(loops);
        const auto at = [&](index number) { at_numbered(loops, number, body); };
#pragma omp parallel for
        for (index number = 0; number < points; ++number) {
            at(number);
        }
    }
};

template <class Nest, class Shape, class Body>
struct target_team_work {
    Nest loops;
    Body body;

    void run(index number) const {
        typename Shape::scratch scratch;
        typename Shape::own own[Shape::members];
        const target_team<Shape> team{{}, scratch, own};
        at_numbered(loops, number, [&](auto... position) { body(team, position...); });
    }
};

/// Memory on the default device.
template <class T>
class device_values {
public:
    explicit device_values(index count)
        : data_(static_cast<T*>(omp_target_alloc(count * sizeof(T), device_))) {
        if (data_ == nullptr) {
            __builtin_trap();
        }
    }
    device_values(const device_values&) = delete;
    device_values& operator=(const device_values&) = delete;
    ~device_values() { omp_target_free(data_, device_); }

    [[nodiscard]] T* data() const { return data_; }

private:
    int device_ = omp_get_default_device();
    T* data_;
};

} // namespace crosstune::detail
