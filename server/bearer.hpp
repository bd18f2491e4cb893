#pragma once

#include <string>
#include <vector>

namespace crosstune {

/// Who makes a call. Tokens of one name are one bearer, so that a token can be replaced.
struct Bearer {
    /// The token's name, the user's login for a call within the process, or else empty.
    std::string name;
    /// May act on what others have made.
    bool is_admin = false;
    bool has_token = false;
    /// The only kernels that it may submit or run; none means all.
    std::vector<std::string> kernels;
};

} // namespace crosstune
