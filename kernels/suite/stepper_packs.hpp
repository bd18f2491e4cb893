// The launch of both track steppers. Each step must wait for the one before, so the host vectorises
// across tracks: a body takes a pack of them.
#pragma once

#include <crosstune/portable.hpp>

#include "stepper.hpp"

namespace ct = crosstune;

constexpr ct::index pack_tracks = ct::pack_size<double>;

template <bool Covariance>
void step_packs(auto& queue, auto turn, auto back, auto start, rkn::journey way, ct::index n) {
    queue.for_each(ct::range((n + pack_tracks - 1) / pack_tracks), [=](ct::index pack) {
        // The last pack fills its spare lanes with the last track.
        const auto track = [&](ct::index lane) {
            return ct::min(pack * pack_tracks + lane, n - 1);
        };
        const auto load = [&](int row) {
            return ct::pack_of<double>([&](ct::index lane) { return start(row, track(lane)); });
        };
        const auto store = [&](int leg, int row, ct::pack<double> values) {
            ct::unpack<double>(values, [&](ct::index lane, double value) {
                (leg == 0 ? turn : back)(row, track(lane)) = value;
            });
        };
        rkn::out_and_back<Covariance, decltype(load(0))>(way, load, store);
    });
}
