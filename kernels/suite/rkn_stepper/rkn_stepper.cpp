// Charged tracks in a constant field B follow r'' = l t x B, with t = r' and l = 0.299792458 q/p.
// Each takes `steps` Runge-Kutta-Nystrom steps (../stepper.hpp has the scheme) to `turn`, and as
// many of the opposite length to `back`, which is its start again. The rows are r, t and q/p.
#include "../stepper_packs.hpp"

void rkn_stepper(auto& queue, auto turn, auto back, auto start, double bx, double by, double bz,
                 double length, ct::index steps, ct::index n) {
    step_packs<false>(queue, turn, back, start, {{bx, by, bz}, length, steps}, n);
}
