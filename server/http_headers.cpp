#include "server/http_headers.hpp"

#include "schema/hash.hpp"
#include "schema/text.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

namespace crosstune {
namespace {

/// A smaller body fits in one packet as it is.
constexpr std::size_t least_compressed_bytes = 1024;
/// zlib counts in 32 bits.
constexpr std::size_t most_compressed_bytes = std::size_t{1} << 31;

/// Names and compiler output come from users, so nothing inline may run and no text become markup.
constexpr const char* content_security_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

bool accepts_gzip(const std::string& header) {
    std::map<std::string, double> weights;
    for (const std::string& item : split(lower_case(header), ',')) {
        const std::size_t weight = item.find("q=");
        weights[trim(item.substr(0, item.find(';')))] =
            weight == std::string::npos ? 1 : parse_real(item.substr(weight + 2)).value_or(0);
    }
    return weights[weights.contains("gzip") ? "gzip" : "*"] > 0;
}

/// `tag` is quoted. Whether either is marked as weak makes no difference.
bool is_listed(const std::string& tag, const std::string& header) {
    return std::ranges::any_of(split(header, ','), [&tag](const std::string& item) {
        return trim(item) == tag || trim(item) == "W/" + tag || trim(item) == "*";
    });
}

/// Empty if zlib fails.
std::string gzip(const std::string& plain) {
    // On JSON, higher levels take twice the time to save a tenth more.
    constexpr int level = 3;
    constexpr int window_with_gzip_header = 15 + 16;
    z_stream stream{};
    if (deflateInit2(&stream, level, Z_DEFLATED, window_with_gzip_header, 8, Z_DEFAULT_STRATEGY) !=
        Z_OK) {
        return "";
    }
    std::string packed(deflateBound(&stream, plain.size()), '\0');
    stream.next_in = reinterpret_cast<const Bytef*>(plain.data());
    stream.avail_in = plain.size();
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = packed.size();
    packed.resize(deflate(&stream, Z_FINISH) == Z_STREAM_END ? stream.total_out : 0);
    deflateEnd(&stream);
    return packed;
}

void compress_body(const Preferences& preferences, Response& response, Headers& headers) {
    if (response.body.size() < least_compressed_bytes ||
        response.body.size() > most_compressed_bytes ||
        !accepts_gzip(preferences.accept_encoding)) {
        return;
    }
    if (std::string packed = gzip(response.body); !packed.empty()) {
        response.body = std::move(packed);
        headers.emplace_back("Content-Encoding", "gzip");
    }
}

} // namespace

Headers prepare_response(const Request& request, const Preferences& preferences,
                         Response& response) {
    Headers headers;
    if (response.status == 401) {
        headers.emplace_back("WWW-Authenticate", "Bearer");
    }
    if (response.content_type == event_stream_type) {
        // The last stops nginx from holding events back.
        return {{"Content-Type", response.content_type},
                {"Cache-Control", "no-store"},
                {"X-Accel-Buffering", "no"}};
    }
    if (request.method == "GET" && response.status == 200) {
        // Weak, because the compressed and the plain body share it.
        const std::string tag = '"' + sha256(response.body).substr(0, 32) + '"';
        headers = {{"ETag", "W/" + tag},
                   {"Cache-Control", "private, no-cache"},
                   {"Vary", "Accept-Encoding"}};
        if (is_listed(tag, preferences.if_none_match)) {
            response = {.status = 304};
        }
        compress_body(preferences, response, headers);
    }
    if (!response.body.empty()) {
        headers.emplace_back("Content-Type", response.content_type);
        headers.emplace_back("X-Content-Type-Options", "nosniff");
        if (response.content_type != "application/json") {
            headers.emplace_back("Content-Security-Policy", content_security_policy);
        }
    }
    return headers;
}

} // namespace crosstune
