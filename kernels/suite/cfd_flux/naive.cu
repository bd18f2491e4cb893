struct Gas {
    float state[5];
    float velocity[3];
    float pressure;
    float speed;
};

__device__ Gas gas_at(const float* state, long n, long cell) {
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
    gas.speed = sqrtf(squared) + sqrtf(1.4F * gas.pressure / gas.state[0]);
    return gas;
}

__device__ float flux_of(const Gas& gas, const float* normal, int v) {
    const float through =
        gas.velocity[0] * normal[0] + gas.velocity[1] * normal[1] + gas.velocity[2] * normal[2];
    const float pushed = v == 0 ? 0 : v == 4 ? through : normal[v - 1];
    return gas.state[v] * through + gas.pressure * pushed;
}

__global__ void cfd_flux(float* flux, const float* state, const float* normals,
                         const int* neighbours, long n) {
    const long cell = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (cell >= n) {
        return;
    }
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
        const float area =
            sqrtf(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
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
