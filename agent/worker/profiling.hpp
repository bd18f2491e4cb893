// Inside a worker: counts what one call of a variant does.
#pragma once

#include "agent/worker/protocol.hpp"

#include <functional>

namespace crosstune::worker {

/// `restore` gives a call its inputs again. The back end's device must be open and current.
Reply count_call(const backends::Order& opening, const std::vector<std::string>& metrics,
                 const std::function<void()>& restore, const std::function<void()>& call);

} // namespace crosstune::worker
