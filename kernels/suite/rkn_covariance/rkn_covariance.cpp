// As rkn_stepper, which follows r'' = l t x B out and back, but each step also advances the
// Jacobian J of (r, t, q/p), and at each end the covariance becomes C = J C J^T. ../stepper.hpp has
// the scheme. The rows are r, t, q/p and the 28 elements of C's lower triangle.
#include "../stepper_packs.hpp"

void rkn_covariance(auto& queue, auto turn, auto back, auto start, double bx, double by, double bz,
                    double length, ct::index steps, ct::index n) {
    step_packs<true>(queue, turn, back, start, {{bx, by, bz}, length, steps}, n);
}
