#include "server/routes/http_headers.hpp"

#include "schema/json/wire.hpp"
#include "schema/reports/reports.hpp"
#include "system/errors.hpp"
#include "system/hash.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

namespace crosstune::routes {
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

std::string status_title(int status) {
    static const std::map<int, std::string> titles{{200, "OK"},
                                                   {201, "Created"},
                                                   {202, "Accepted"},
                                                   {204, "No Content"},
                                                   {304, "Not Modified"},
                                                   {400, "Bad Request"},
                                                   {401, "Unauthorized"},
                                                   {403, "Forbidden"},
                                                   {404, "Not Found"},
                                                   {405, "Method Not Allowed"},
                                                   {408, "Request Timeout"},
                                                   {409, "Conflict"},
                                                   {413, "Content Too Large"},
                                                   {429, "Too Many Requests"},
                                                   {431, "Request Header Fields Too Large"},
                                                   {500, "Internal Server Error"},
                                                   {503, "Service Unavailable"},
                                                   {507, "Insufficient Storage"}};
    const auto found = titles.find(status);
    return found == titles.end() ? "" : found->second;
}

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
        response.body.size() > most_compressed_bytes || preferences.accept_encoding.empty() ||
        !accepts_gzip(preferences.accept_encoding)) {
        return;
    }
    if (std::string packed = gzip(response.body); !packed.empty()) {
        response.body = std::move(packed);
        headers.emplace_back("Content-Encoding", "gzip");
    }
}

/// Without the empty line that ends it.
std::string head_of(int status, const Headers& headers, bool keep_alive) {
    std::string head = fmt::format("HTTP/1.1 {} {}\r\n{}", status, status_title(status),
                                   keep_alive ? "" : "Connection: close\r\n");
    for (const auto& [name, value] : headers) {
        head.append(name).append(": ").append(value).append("\r\n");
    }
    return head;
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
        if (!preferences.if_none_match.empty() && is_listed(tag, preferences.if_none_match)) {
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

Response problem_response(int status, const std::string& detail) {
    return {status,
            encode(ErrorReport{.title = status_title(status), .status = status, .detail = detail}),
            "application/problem+json"};
}

Response fault_response() {
    try {
        throw;
    } catch (const InputError& error) {
        return problem_response(400, error.what());
    } catch (const Forbidden& error) {
        return problem_response(403, error.what());
    } catch (const Unauthorized& error) {
        return problem_response(401, error.what());
    } catch (const NotFound& error) {
        return problem_response(404, error.what());
    } catch (const Conflict& error) {
        return problem_response(409, error.what());
    } catch (const StorageFull& error) {
        return problem_response(507, error.what());
    } catch (const Unavailable& error) {
        return problem_response(503, error.what());
    } catch (const std::exception& error) {
        return problem_response(500, error.what());
    }
}

std::string response_text(const Response& response, const Headers& headers, bool keep_alive) {
    std::string text = head_of(response.status, headers, keep_alive);
    // The length of a 304 would be taken for that of the cached body.
    if (response.status != 304 && response.status != 204) {
        text += fmt::format("Content-Length: {}\r\n", response.body.size());
    }
    text.append("\r\n").append(response.body);
    return text;
}

std::string EventStream::next(const std::string& event, const Headers& headers) {
    // By this a client tells a quiet stream from a dead tunnel, and a proxy keeps the stream open.
    constexpr std::chrono::seconds longest_silence{5};
    const auto now = std::chrono::steady_clock::now();
    std::string text = has_begun() ? "" : head_of(200, headers, false) + "\r\n";
    if (event != last_event_) {
        text += last_event_ = event;
    } else if (now - sent_at_ >= longest_silence) {
        text = ": no change\n\n";
    }
    sent_at_ = text.empty() ? sent_at_ : now;
    return text;
}

} // namespace crosstune::routes
