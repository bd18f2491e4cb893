#pragma once

#include "schema/transport.hpp"

#include <memory>

namespace crosstune {

/// `url` is `http://HOST[:PORT][/PREFIX]`; the scheme may be left out. Throws InputError.
std::unique_ptr<Transport> make_http_transport(const std::string& url, const std::string& token);

} // namespace crosstune
