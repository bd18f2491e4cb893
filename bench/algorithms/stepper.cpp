// The suite's track stepper under `mmap`, beside the same function in an OpenMP loop.
#include "kernels/suite/stepper.hpp"
#include "bench/layouts/rounds.hpp"

#include <crosstune/algorithms.hpp>

#include <array>
#include <cmath>

namespace {

struct Track {
    rkn::state<double> now;
    double q_over_p;
    /// Where it turned back, which shows that it went anywhere.
    rkn::vec<double> turn;
};

struct UncertainTrack : Track {
    std::array<double, rkn::covariances> covariance;
};

RKN_INLINE void go(Track& track, const rkn::journey& way) {
    rkn::advance(track.now, track.q_over_p, way);
}

RKN_INLINE void go(UncertainTrack& track, const rkn::journey& way) {
    rkn::transport(track.covariance.data(),
                   rkn::advance_with_jacobian(track.now, track.q_over_p, way));
}

template <class T>
RKN_INLINE void out_and_back(T& track, const rkn::journey& way) {
    go(track, way);
    track.turn = track.now.position;
    go(track, way.reversed());
}

template <class T>
std::vector<T> make_tracks(long count) {
    std::vector<T> tracks(count);
    for (long i = 0; i < count; ++i) {
        const auto angle = static_cast<double>(i);
        tracks[i].now.direction = {0.8 * std::cos(angle), 0.8 * std::sin(angle), 0.6};
        tracks[i].q_over_p = -1 / (1 + static_cast<double>(i % 90) / 10);
        if constexpr (requires { tracks[i].covariance; }) {
            for (int row = 0; row < rkn::parameters; ++row) {
                tracks[i].covariance[row * (row + 3) / 2] = 1e-4;
            }
        }
    }
    return tracks;
}

template <class T>
__attribute__((noinline, flatten)) void by_hand(T* tracks, long count, rkn::journey way) {
#pragma omp parallel for schedule(static) firstprivate(way)
    for (long i = 0; i < count; ++i) {
        out_and_back(tracks[i], way);
    }
}

template <class T>
void compare(const std::string& name, long count, long steps) {
    const rkn::journey way{{0, 0, 2}, 0.01, steps};
    std::vector<T> tracks = make_tracks<T>(count);
    const auto ours = [&] {
        crosstune::mmap(crosstune::over(tracks).with(way),
                        [](T& track, const rkn::journey& given) { out_and_back(track, given); });
    };
    std::vector<T> expected = tracks;
    by_hand(expected.data(), count, way);
    ours();
    const auto same = [](const T& a, const T& b) {
        return std::abs(a.turn.x - b.turn.x) + std::abs(a.now.position.y - b.now.position.y) <
               1e-12;
    };
    bench::require(std::equal(tracks.begin(), tracks.end(), expected.begin(), same), name);
    bench::time_pairs(
        name + ", " + std::to_string(steps) + " steps " + std::to_string(count),
        [&] { by_hand(tracks.data(), count, way); }, ours);
}

} // namespace

void bench::compare_all() {
    // More tracks take a shorter journey, to save time. That leaves less work for each
    // element to hide the library's cost behind.
    for (const auto& [count, steps] : {std::pair{10'000, 100}, {100'000, 20}, {1'000'000, 5}}) {
        compare<Track>("stepper", count, steps);
        compare<UncertainTrack>("stepper with covariance", count, steps);
    }
}
