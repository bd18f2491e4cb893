#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace crosstune::store {

/// Who makes a call.
struct Bearer {
    /// The token's name, the user's login for a call within the process, or else empty. A token
    /// takes over from an earlier one of its name.
    std::string name;
    /// May act on what others have made.
    bool is_admin = false;
    /// The token's id, or 0 if there is none.
    std::int64_t token = 0;
    /// The only kernels that it may submit or run; none means all.
    std::vector<std::string> kernels;
};

} // namespace crosstune::store
