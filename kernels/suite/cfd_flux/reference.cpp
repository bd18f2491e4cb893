#include "../scattered.hpp"

namespace {

struct Gas {
    float state[5];
    float velocity[3];
    float pressure;
    float speed;
};

Gas gas_at(const float* state, long n, long cell) {
    Gas gas{};
    for (int v = 0; v < 5; ++v) {
        gas.state[v] = state[v * n + cell];
    }
    float squared = 0;
    for (int d = 0; d < 3; ++d) {
        gas.velocity[d] = gas.state[1 + d] / gas.state[0];
        squared += gas.velocity[d] * gas.velocity[d];
    }
    gas.pressure = 0.4F * (gas.state[4] - 0.5F * gas.state[0] * squared);
    gas.speed = __builtin_sqrtf(squared) + __builtin_sqrtf(1.4F * gas.pressure / gas.state[0]);
    return gas;
}

float flux_of(const Gas& gas, const float* normal, int v) {
    const float through =
        gas.velocity[0] * normal[0] + gas.velocity[1] * normal[1] + gas.velocity[2] * normal[2];
    const float pushed = v == 0 ? 0 : v == 4 ? through : normal[v - 1];
    return gas.state[v] * through + gas.pressure * pushed;
}

} // namespace

extern "C" void cfd_flux_reference(float* __restrict flux, const float* __restrict state,
                                   const float* __restrict normals,
                                   const int* __restrict neighbours, long n) {
#pragma omp parallel for
    for (long cell = 0; cell < n; ++cell) {
        const Gas here = gas_at(state, n, cell);
        float total[5]{};
        for (int face = 0; face < 4; ++face) {
            const float* first = normals + face * n * 3 + cell;
            const float normal[3]{first[0], first[n], first[2 * n]};
            const long other = neighbours[face * n + cell];
            if (other < 0) {
                for (int d = 0; d < 3; ++d) {
                    total[1 + d] += here.pressure * normal[d];
                }
                continue;
            }
            const Gas there = gas_at(state, n, other);
            const float area = __builtin_sqrtf(normal[0] * normal[0] + normal[1] * normal[1] +
                                               normal[2] * normal[2]);
            const float damping = 0.1F * area * (here.speed + there.speed);
            for (int v = 0; v < 5; ++v) {
                total[v] += 0.5F * (flux_of(here, normal, v) + flux_of(there, normal, v)) +
                            damping * (here.state[v] - there.state[v]);
            }
        }
        for (int v = 0; v < 5; ++v) {
            flux[v * n + cell] = total[v];
        }
    }
}

/// Neighbours lie within 4096 cells, as after a mesh is reordered, and one face in 32 is a wall.
extern "C" void cfd_flux_init(float* /*flux*/, float* state, float* /*normals*/, int* neighbours,
                              long n) {
    for (long at = 0; at < 4 * n; ++at) {
        const long near = (at % n + scattered(at, 8192) + 4096 * (n - 1)) % n;
        neighbours[at] = scattered(at + 4 * n, 32) == 0 ? -1 : static_cast<int>(near);
    }
    // Keeps the density and the pressure above 0.
    for (long cell = 0; cell < n; ++cell) {
        state[cell] += 1;
        state[4 * n + cell] += 2.5F;
    }
}
