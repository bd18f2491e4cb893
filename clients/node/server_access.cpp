#include "clients/node/server_access.hpp"

#include "clients/node/locations.hpp"
#include "clients/transport/http_transport.hpp"
#include "system/file.hpp"
#include "system/text.hpp"

namespace crosstune::node {

std::unique_ptr<Transport> connect_to(const ServerAccess& access) {
    return transport::make_http_transport(
        {.url = given_or(access.server, "CROSSTUNE_SERVER"),
         .token = trim(access.token_file.empty() ? environment("CROSSTUNE_TOKEN")
                                                 : read_file(access.token_file, 1 << 16)),
         .ca_file = given_or(access.ca_file, "CROSSTUNE_CA_FILE"),
         .plain_http = allows_plain_http(access.plain_http)});
}

bool allows_plain_http(bool flag) { return flag || environment("CROSSTUNE_PLAIN_HTTP") == "1"; }

} // namespace crosstune::node
