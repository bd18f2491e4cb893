// The mass and energy that cross each cell's left face, as in CloverLeaf's advection. The donor is
// the cell that the flow comes from; `behind` and `ahead` are a field's differences on its two
// sides.
//   courant = |volume_flux| / the donor's volume
//   slope = min(|behind|, |ahead|, (stretch (1 + courant) |behind| + (2 - courant) |ahead|) / 6),
//           with the sign of ahead, or 0 where the two differ in sign (van Leer's limiter)
//   mass_flux = volume_flux * (the donor's density + (1 - courant) * slope)
//   energy_flux = mass_flux * (the donor's energy + (1 - |mass_flux| / the donor's mass) * slope)
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void cloverleaf_flux(auto& queue, auto mass_flux, auto energy_flux, auto volume_flux, auto volume,
                     auto density, auto energy, auto width, ct::index n) {
    const auto cross = [=](ct::index i, ct::index j) {
        const double flow = volume_flux(i, j);
        // Both candidates are loaded, so that the choice vectorises.
        const auto by_flow = [&](double rightwards, double leftwards) {
            return flow > 0 ? rightwards : leftwards;
        };
        const double donor_volume = by_flow(volume(i, j - 1), volume(i, j));
        const double stretch = width(j) / by_flow(width(j - 1), width(j + 1));
        const double courant = ct::abs(flow) / donor_volume;
        const auto at_face = [&](const auto& field, double moved) {
            const double donor = by_flow(field(i, j - 1), field(i, j));
            const double behind = donor - by_flow(field(i, j - 2), field(i, j + 1));
            const double ahead = by_flow(field(i, j), field(i, j - 1)) - donor;
            const double blend =
                (stretch * (1 + courant) * ct::abs(behind) + (2 - courant) * ct::abs(ahead)) *
                (1.0 / 6);
            const double size = ct::min(ct::min(ct::abs(behind), ct::abs(ahead)), blend);
            const double sign = behind * ahead > 0 ? (ahead > 0 ? 1 : -1) : 0;
            return donor + (1 - moved) * sign * size;
        };
        const double mass = flow * at_face(density, courant);
        const double donor_mass = by_flow(density(i, j - 1), density(i, j)) * donor_volume;
        const double carried = mass * at_face(energy, ct::abs(mass) / donor_mass);
        mass_flux(i, j) = mass;
        return carried;
    };
    queue.assign(energy_flux, ct::range(n, ct::span{2, n - 1}), ct::with_writes(cross, mass_flux));
}
