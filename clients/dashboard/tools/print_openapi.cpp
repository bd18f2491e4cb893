// Prints the OpenAPI document for write_types.js, so that checking types needs no server built.
#include "schema/json/openapi.hpp"

#include <cstdio>

int main() {
    const std::string document =
        crosstune::openapi_document([](std::string_view) { return false; });
    return std::fputs(document.c_str(), stdout) < 0 ? 1 : 0;
}
