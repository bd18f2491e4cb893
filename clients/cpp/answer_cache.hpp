#pragma once

#include "clients/cpp/client.hpp"

namespace crosstune::client {

/// The client's answer. Each thread remembers those of its latest 2,000 calls, and repeats
/// them with no lock and no allocation.
const Answer* cached_answer(const Call& call);

} // namespace crosstune::client
