#include "schema/detail/json.hpp"

#include "schema/errors.hpp"

#include <set>

namespace crosstune {
namespace {

constexpr int max_depth = 64;

/// Drops the library's own prefix, and its echo of the input, which may be long.
std::string reason_of(const Json::exception& error) {
    std::string reason = error.what();
    reason.erase(0, reason.find("] ") + 2);
    if (constexpr std::string_view prefix = "parse error at "; reason.starts_with(prefix)) {
        reason.erase(0, prefix.size());
    }
    return reason.substr(0, 240);
}

} // namespace

Json parse_json(std::string_view text) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        throw InputError("the text is UTF-16; save it as UTF-8");
    }
    std::vector<std::set<std::string>> keys;
    const auto watch = [&keys](int depth, Json::parse_event_t event, const Json& parsed) {
        if (depth > max_depth) {
            throw InputError("nested more than " + std::to_string(max_depth) + " levels deep");
        }
        if (event == Json::parse_event_t::object_start) {
            keys.emplace_back();
        } else if (event == Json::parse_event_t::object_end) {
            keys.pop_back();
        } else if (event == Json::parse_event_t::key &&
                   !keys.back().insert(parsed.get<std::string>()).second) {
            throw InputError("the key " + dump_json(parsed) + " is given twice in one object");
        }
        return true;
    };
    try {
        return Json::parse(text, watch, true, true);
    } catch (const Json::exception& error) {
        throw InputError(reason_of(error));
    }
}

std::string dump_json(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Value to_value(const Json& json) {
    if (json.is_boolean()) {
        return json.get<bool>();
    }
    if (json.is_number_unsigned() && json.get<std::uint64_t>() > INT64_MAX) {
        throw InputError(dump_json(json) + " does not fit in 64 bits");
    }
    if (json.is_number_integer()) {
        return json.get<std::int64_t>();
    }
    if (json.is_number()) {
        return json.get<double>();
    }
    if (json.is_string()) {
        return json.get<std::string>();
    }
    throw InputError(std::string("expected a number, a string or a boolean, not ") +
                     json.type_name());
}

} // namespace crosstune
