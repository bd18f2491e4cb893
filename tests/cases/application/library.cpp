// A library that knows nothing of the client.
#include <crosstune/tuned.hpp>

__attribute__((visibility("default"))) long library_teams(long n) {
    return crosstune::tuned_settings("scale", {{"n", n}}, {.teams = -1}).teams;
}
