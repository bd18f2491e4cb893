#pragma once

#include <string_view>

namespace crosstune::exchange {

/// False also for a form that is longer than it need be, and for half of a surrogate pair.
bool is_utf8(std::string_view text);

} // namespace crosstune::exchange
