__device__ double face_value(const double* field, long upwind, long donor, long downwind,
                             double sigma, double courant, double stretch) {
    const double behind = field[donor] - field[upwind];
    const double ahead = field[downwind] - field[donor];
    if (behind * ahead <= 0) {
        return field[donor];
    }
    double slope = (stretch * (1 + courant) * fabs(behind) + (2 - courant) * fabs(ahead)) / 6;
    slope = fabs(behind) < slope ? fabs(behind) : slope;
    slope = fabs(ahead) < slope ? fabs(ahead) : slope;
    return field[donor] + (1 - sigma) * (ahead > 0 ? slope : -slope);
}

__global__ void cloverleaf_flux(double* mass_flux, double* energy_flux, const double* volume_flux,
                                const double* volume, const double* density, const double* energy,
                                const double* width, long n) {
    const long at = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    const long i = at / n;
    const long j = at % n;
    if (i < n && j > 1 && j < n - 1) {
        const bool rightwards = volume_flux[at] > 0;
        const long upwind = rightwards ? at - 2 : at + 1;
        const long donor = rightwards ? at - 1 : at;
        const long downwind = rightwards ? at : at - 1;
        const double stretch = width[j] / width[rightwards ? j - 1 : j + 1];
        const double courant = fabs(volume_flux[at]) / volume[donor];
        mass_flux[at] = volume_flux[at] *
                        face_value(density, upwind, donor, downwind, courant, courant, stretch);
        const double moved = fabs(mass_flux[at]) / (density[donor] * volume[donor]);
        energy_flux[at] =
            mass_flux[at] * face_value(energy, upwind, donor, downwind, moved, courant, stretch);
    }
}
