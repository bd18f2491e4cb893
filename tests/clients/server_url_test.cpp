#include "clients/transport/server_url.hpp"
#include "tests/schema/refusal.hpp"

using namespace crosstune;

TEST_CASE("a server's port is its scheme's, or with no scheme, the usual one") {
    CHECK(transport::parse_server_url("http://node").port == 80);
    CHECK(transport::parse_server_url("HTTPS://node").port == 443);
    CHECK(transport::parse_server_url("node").port == 7878);
    CHECK_FALSE(transport::parse_server_url("node").uses_tls);
    CHECK(transport::parse_server_url("https://node:443").authority == "node");
    CHECK(transport::parse_server_url("https://node:80").authority == "node:80");
}

TEST_CASE("a server's URL may have an IPv6 address and a prefix") {
    const transport::ServerUrl url = transport::parse_server_url("http://[::1]:9/tuning//");
    CHECK(url.host == "::1");
    CHECK(url.authority == "[::1]:9");
    CHECK(url.prefix == "/tuning");
}

TEST_CASE("what is no server's URL is refused") {
    for (const char* text : {"", "ftp://node", "http://", "node:0", "node:65536", "http://node/a b",
                             "http://node/?a=1", "http://node/\r\n"}) {
        CAPTURE(text);
        CHECK_REFUSED(transport::parse_server_url(text), "is not a URL");
    }
}

TEST_CASE("a pin is 64 hexadecimal digits, in either case and with any colons, and needs TLS") {
    const std::string zeros(60, '0');
    CHECK(transport::parse_server_url("https://node#sha256=AB:cd:" + zeros).pin == "abcd" + zeros);
    CHECK_REFUSED(transport::parse_server_url("https://node#sha256=" + zeros),
                  "64 hexadecimal digits");
    CHECK_REFUSED(transport::parse_server_url("https://node#abcd" + zeros),
                  "64 hexadecimal digits");
    CHECK_REFUSED(transport::parse_server_url("http://node#sha256=abcd" + zeros),
                  "must begin with https://");
}
