// The net flux of the Euler equations out of each tetrahedron of an unstructured mesh. The state U
// is density, three momenta and energy, of a gas with gamma = 1.4. Through a face with the normal
// N:
//   F(U) = U * (velocity . N) + pressure * (0, N, velocity . N)
//   flux = (F(U) + F(U')) / 2 + |N| * (speed + speed') * (U - U') / 10
// where ' marks the neighbour, and speed is that of the flow plus that of sound. A wall, whose
// neighbour is -1, passes only pressure * (0, N, 0).
#include <crosstune/portable.hpp>

namespace ct = crosstune;

struct vector {
    float x, y, z;

    [[nodiscard]] CROSSTUNE_INLINE float dot(const vector& other) const {
        return x * other.x + y * other.y + z * other.z;
    }
};

struct gas {
    float density;
    float energy;
    vector velocity;
    float pressure;
    float speed;
};

void cfd_flux(auto& queue, auto flux, auto state, auto normals, auto neighbours, ct::index n) {
    const auto gas_at = [=](ct::index cell) {
        const float volume = 1 / state(0, cell);
        const vector velocity{state(1, cell) * volume, state(2, cell) * volume,
                              state(3, cell) * volume};
        const float squared = velocity.dot(velocity);
        const float pressure = 0.4F * (state(4, cell) - 0.5F * state(0, cell) * squared);
        return gas{state(0, cell), state(4, cell), velocity, pressure,
                   ct::sqrt(squared) + ct::sqrt(1.4F * pressure * volume)};
    };
    queue.for_each(ct::range(n), [=](ct::index cell) {
        const gas a = gas_at(cell);
        float total[5]{};
        CROSSTUNE_UNROLL
        for (int face = 0; face < 4; ++face) {
            const vector normal{normals(3 * face, cell), normals(3 * face + 1, cell),
                                normals(3 * face + 2, cell)};
            const ct::index other = neighbours(face, cell);
            // A wall is the cell's own neighbour, with nothing passing: no branch, so it
            // vectorises.
            const gas b = gas_at(other < 0 ? cell : other);
            const float half = other < 0 ? 0.0F : 0.5F;
            const float damping = 0.1F * ct::sqrt(normal.dot(normal)) * (a.speed + b.speed);
            const float from_a = half * a.velocity.dot(normal);
            const float from_b = half * b.velocity.dot(normal);
            const float mass_a = (from_a + damping) * a.density;
            const float mass_b = (from_b - damping) * b.density;
            const float pressure = 0.5F * (a.pressure + b.pressure);
            total[0] += mass_a + mass_b;
            total[1] += mass_a * a.velocity.x + mass_b * b.velocity.x + pressure * normal.x;
            total[2] += mass_a * a.velocity.y + mass_b * b.velocity.y + pressure * normal.y;
            total[3] += mass_a * a.velocity.z + mass_b * b.velocity.z + pressure * normal.z;
            total[4] += from_a * (a.energy + a.pressure) + from_b * (b.energy + b.pressure) +
                        damping * (a.energy - b.energy);
        }
        CROSSTUNE_UNROLL
        for (int v = 0; v < 5; ++v) {
            flux(v, cell) = total[v];
        }
    });
}
