// Where the steppers' tracks start: at the origin, with a negative unit charge, momenta from 1 to
// 10 GeV, and directions spread evenly over the sphere.
#pragma once

inline void start_tracks(double* start, long n) {
    constexpr double golden_angle = 2.399963229728653;
    for (long i = 0; i < n; ++i) {
        const double z = 1 - static_cast<double>(2 * i + 1) / static_cast<double>(n);
        const double across = __builtin_sqrt(1 - z * z);
        const double angle = golden_angle * static_cast<double>(i);
        start[3 * n + i] = across * __builtin_cos(angle);
        start[4 * n + i] = across * __builtin_sin(angle);
        start[5 * n + i] = z;
        start[6 * n + i] = -1 / (1 + static_cast<double>(i * 37 % 91) / 10);
    }
}
