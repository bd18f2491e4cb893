namespace {

double face_value(const double* field, long upwind, long donor, long downwind, double sigma,
                  double courant, double stretch) {
    const double behind = field[donor] - field[upwind];
    const double ahead = field[downwind] - field[donor];
    if (behind * ahead <= 0) {
        return field[donor];
    }
    double slope =
        (stretch * (1 + courant) * __builtin_fabs(behind) + (2 - courant) * __builtin_fabs(ahead)) /
        6;
    slope = __builtin_fabs(behind) < slope ? __builtin_fabs(behind) : slope;
    slope = __builtin_fabs(ahead) < slope ? __builtin_fabs(ahead) : slope;
    return field[donor] + (1 - sigma) * (ahead > 0 ? slope : -slope);
}

} // namespace

extern "C" void
cloverleaf_flux_reference(double* __restrict mass_flux, double* __restrict energy_flux,
                          const double* __restrict volume_flux, const double* __restrict volume,
                          const double* __restrict density, const double* __restrict energy,
                          const double* __restrict width, long n) {
#pragma omp parallel for
    for (long i = 0; i < n; ++i) {
#pragma omp simd
        for (long j = 2; j < n - 1; ++j) {
            const long at = i * n + j;
            const bool rightwards = volume_flux[at] > 0;
            const long upwind = rightwards ? at - 2 : at + 1;
            const long donor = rightwards ? at - 1 : at;
            const long downwind = rightwards ? at : at - 1;
            const double stretch = width[j] / width[rightwards ? j - 1 : j + 1];
            const double courant = __builtin_fabs(volume_flux[at]) / volume[donor];
            mass_flux[at] = volume_flux[at] *
                            face_value(density, upwind, donor, downwind, courant, courant, stretch);
            const double moved = __builtin_fabs(mass_flux[at]) / (density[donor] * volume[donor]);
            energy_flux[at] = mass_flux[at] *
                              face_value(energy, upwind, donor, downwind, moved, courant, stretch);
        }
    }
}
