// A charged particle in a constant magnetic field B, by the fourth-order Runge-Kutta-Nystrom
// method. With position r in metres, unit direction t, and l = 0.299792458 q/p for p in GeV and B
// in tesla, it follows r'' = l t x B along the path. A step of length h is
//   k1 = l t x B                k2 = l (t + h/2 k1) x B
//   k3 = l (t + h/2 k2) x B     k4 = l (t + h k3) x B
//   r += h t + h^2/6 (k1 + k2 + k3)
//   t += h/6 (k1 + 2 k2 + 2 k3 + k4)
// The Jacobian J of (r, t, q/p) follows the derivative of the same step, and carries a covariance
// to J C J^T. `Real` is a number, or a vector of the numbers of several tracks.
#pragma once

#if defined(__CUDACC__) || defined(__HIP__)
#define RKN_INLINE __device__ inline __attribute__((always_inline))
#else
#define RKN_INLINE inline __attribute__((always_inline))
#endif

namespace rkn {

constexpr double gev_per_tesla_metre = 0.299792458;
constexpr int parameters = 7;
/// A symmetric matrix's lower triangle, row by row.
constexpr int covariances = parameters * (parameters + 1) / 2;

template <class Real>
struct vec {
    Real x, y, z;
};

template <class Real>
RKN_INLINE vec<Real> operator+(const vec<Real>& a, const vec<Real>& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class Factor, class Real>
RKN_INLINE vec<Real> operator*(const Factor& factor, const vec<Real>& a) {
    return {factor * a.x, factor * a.y, factor * a.z};
}

template <class Real>
RKN_INLINE vec<Real> cross(const vec<Real>& a, const vec<Real>& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// A position and a direction, or their derivatives by one of the starting parameters.
template <class Real>
struct state {
    vec<Real> position, direction;
};

/// The directions at which a step takes its four slopes.
template <class Real>
struct stages {
    vec<Real> at[4];
};

/// One step, where `slope(stage, direction)` is the second derivative. Each slope is added as soon
/// as it is known, since all four together would not fit the registers.
template <class Real, class Slope>
RKN_INLINE stages<Real> step(state<Real>& now, double h, const Slope& slope) {
    const vec<Real> t1 = now.direction;
    const vec<Real> k1 = slope(0, t1);
    now = {now.position + h * t1 + h * h / 6 * k1, t1 + h / 6 * k1};
    const vec<Real> t2 = t1 + h / 2 * k1;
    const vec<Real> k2 = slope(1, t2);
    now = {now.position + h * h / 6 * k2, now.direction + h / 3 * k2};
    const vec<Real> t3 = t1 + h / 2 * k2;
    const vec<Real> k3 = slope(2, t3);
    now = {now.position + h * h / 6 * k3, now.direction + h / 3 * k3};
    const vec<Real> t4 = t1 + h * k3;
    now.direction = now.direction + h / 6 * slope(3, t4);
    return {{t1, t2, t3, t4}};
}

/// The slope of a track, and of its derivatives by the starting direction.
template <class Real>
struct bending {
    /// l B
    vec<Real> by;

    RKN_INLINE vec<Real> operator()(int /*stage*/, const vec<Real>& t) const {
        return cross(t, by);
    }
};

/// The slope of the derivative by q/p, on which the bending itself depends.
template <class Real>
struct bending_by_charge {
    const bending<Real>& bend;
    const bending<Real>& per_unit;
    const stages<Real>& of_track;

    RKN_INLINE vec<Real> operator()(int stage, const vec<Real>& change) const {
        return bend(stage, change) + per_unit(stage, of_track.at[stage]);
    }
};

template <class Real>
RKN_INLINE bending<Real> bending_of(const Real& q_over_p, const vec<double>& field) {
    const Real l = gev_per_tesla_metre * q_over_p;
    return {{l * field.x, l * field.y, l * field.z}};
}

/// The last four columns of J, by the starting direction and q/p. In a constant field the rest of
/// it stays as in the identity.
template <class Real>
struct jacobian {
    state<Real> by[4];
};

template <class Real>
RKN_INLINE jacobian<Real> identity() {
    const Real zero{};
    const Real one = zero + 1;
    const vec<Real> none{zero, zero, zero};
    return {{{none, {one, zero, zero}},
             {none, {zero, one, zero}},
             {none, {zero, zero, one}},
             {none, none}}};
}

/// The way there, in `steps` steps of `length`. A negative length goes back along the track.
struct journey {
    vec<double> field;
    double length;
    long steps;

    RKN_INLINE journey reversed() const { return {field, -length, steps}; }
};

template <class Real>
RKN_INLINE void advance(state<Real>& track, const Real& q_over_p, const journey& way) {
    const bending<Real> bend = bending_of(q_over_p, way.field);
    for (long done = 0; done < way.steps; ++done) {
        step(track, way.length, bend);
    }
}

/// Also gives the Jacobian of the journey.
template <class Real>
RKN_INLINE jacobian<Real> advance_with_jacobian(state<Real>& track, const Real& q_over_p,
                                                const journey& way) {
    const bending<Real> bend = bending_of(q_over_p, way.field);
    const bending<Real> per_unit = bending_of<Real>(Real{} + 1, way.field);
    jacobian<Real> j = identity<Real>();
    for (long done = 0; done < way.steps; ++done) {
        const stages<Real> taken = step(track, way.length, bend);
        step(j.by[0], way.length, bend);
        step(j.by[1], way.length, bend);
        step(j.by[2], way.length, bend);
        step(j.by[3], way.length, bending_by_charge<Real>{bend, per_unit, taken});
    }
    return j;
}

/// From six numbers that lie `stride` apart.
template <class Real>
RKN_INLINE state<Real> state_at(const Real* values, int stride) {
    return {{values[0], values[stride], values[2 * stride]},
            {values[3 * stride], values[4 * stride], values[5 * stride]}};
}

template <class Real>
RKN_INLINE void put(const state<Real>& from, Real* values, int stride) {
    const Real six[]{from.position.x,  from.position.y,  from.position.z,
                     from.direction.x, from.direction.y, from.direction.z};
    for (int row = 0; row < 6; ++row) {
        values[row * stride] = six[row];
    }
}

/// Sets seven numbers to J times them.
template <class Real>
RKN_INLINE void multiply(const jacobian<Real>& j, Real* values, int stride) {
    state<Real> sum{state_at(values, stride).position, {}};
    for (int column = 0; column < 4; ++column) {
        const Real factor = values[(3 + column) * stride];
        sum.position = sum.position + factor * j.by[column].position;
        sum.direction = sum.direction + factor * j.by[column].direction;
    }
    put(sum, values, stride);
}

/// C = J C J^T
template <class Real>
RKN_INLINE void transport(Real* covariance, const jacobian<Real>& j) {
    Real full[parameters * parameters];
    for (int row = 0, at = 0; row < parameters; ++row) {
        for (int column = 0; column <= row; ++column, ++at) {
            full[row * parameters + column] = full[column * parameters + row] = covariance[at];
        }
    }
    for (int column = 0; column < parameters; ++column) {
        multiply(j, full + column, parameters);
    }
    for (int row = 0, at = 0; row < parameters; ++row) {
        multiply(j, full + row * parameters, 1);
        for (int column = 0; column <= row; ++column, ++at) {
            covariance[at] = full[row * parameters + column];
        }
    }
}

/// The rows of the suite's arrays: r, t and q/p, and then the covariance if there is one.
template <bool Covariance>
constexpr int rows = Covariance ? parameters + covariances : parameters;

/// Takes a track from `load(row)` out and back, and calls `store(leg, row, value)` at each end.
template <bool Covariance, class Real, class Load, class Store>
RKN_INLINE void out_and_back(journey way, const Load& load, const Store& store) {
    Real values[rows<Covariance>];
    for (int row = 0; row < rows<Covariance>; ++row) {
        values[row] = load(row);
    }
    for (int leg = 0; leg < 2; ++leg, way = way.reversed()) {
        state<Real> track = state_at(values, 1);
        if constexpr (Covariance) {
            transport(values + parameters, advance_with_jacobian(track, values[6], way));
        } else {
            advance(track, values[6], way);
        }
        put(track, values, 1);
        for (int row = 0; row < rows<Covariance>; ++row) {
            store(leg, row, values[row]);
        }
    }
}

/// Track `i` of `n`, in row-major arrays.
template <bool Covariance>
RKN_INLINE void out_and_back(double* turn, double* back, const double* start, const journey& way,
                             long n, long i) {
    out_and_back<Covariance, double>(
        way, [=](int row) { return start[row * n + i]; },
        [=](int leg, int row, double value) { (leg == 0 ? turn : back)[row * n + i] = value; });
}

} // namespace rkn
