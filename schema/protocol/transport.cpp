#include "schema/protocol/transport.hpp"

#include "schema/reports/look_up.hpp"
#include "system/errors.hpp"

#include <fmt/core.h>

#include <cctype>
#include <charconv>

namespace crosstune::inline schema {
namespace {

std::string escape(std::string_view text) {
    std::string escaped;
    for (const unsigned char c : text) {
        const bool plain =
            std::isalnum(c) != 0 || contains(std::string_view("-._~"), static_cast<char>(c));
        escaped += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
    }
    return escaped;
}

std::string unescape(std::string_view text) {
    std::string plain;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '%') {
            plain += text[i] == '+' ? ' ' : text[i];
            continue;
        }
        unsigned char byte = 0;
        const char* digits = text.data() + i + 1;
        if (i + 2 >= text.size() ||
            std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) {
            throw InputError("the query has a % that two hexadecimal digits do not follow");
        }
        plain += static_cast<char>(byte);
        i += 2;
    }
    return plain;
}

} // namespace

std::string Transport::call(const Request& request, const std::stop_token& stop) {
    Response response = send(request, stop);
    if (response.status / 100 == 2) {
        return std::move(response.body);
    }
    if (!response.content_type.starts_with("application/problem+json")) {
        throw Unavailable(fmt::format("{} got HTTP status {} from something that is not crosstune",
                                      request.target, response.status));
    }
    const std::string detail = detail_of_error(response.body);
    switch (response.status) {
    case 401: throw Unauthorized(detail);
    case 403: throw Forbidden(detail);
    case 404: throw NotFound(detail);
    case 409: throw Conflict(detail);
    case 408: // These two say nothing against the request itself.
    case 429: throw Unavailable(detail);
    case 507: throw StorageFull(detail);
    default: break;
    }
    if (response.status / 100 == 4) {
        throw InputError(detail);
    }
    throw Unavailable(detail);
}

std::string make_target(std::string_view path, const Query& query) {
    std::vector<std::string> pairs;
    for (const auto& [name, value] : query) {
        if (!value.empty()) {
            pairs.push_back(name + "=" + escape(value));
        }
    }
    return std::string(path) + (pairs.empty() ? "" : "?") + join(pairs, "&");
}

Query parse_query(std::string_view text) {
    Query query;
    for (const std::string& pair : split(text, '&')) {
        if (!pair.empty()) {
            const std::size_t equals = pair.find('=');
            const std::string value =
                equals == std::string::npos ? "" : unescape(pair.substr(equals + 1));
            const auto entry = query.emplace(unescape(pair.substr(0, equals)), value).first;
            if (entry->second != value) {
                throw InputError(fmt::format(
                    R"(the query has "{}" twice; a list is one value, with commas)", entry->first));
            }
        }
    }
    return query;
}

} // namespace crosstune::inline schema
