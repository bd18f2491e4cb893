#include "schema/json/json.hpp"

#include "system/errors.hpp"

#include <algorithm>
#include <vector>

namespace crosstune::inline schema {
namespace {

constexpr std::size_t max_depth = 64;

/// Drops the library's own prefix, and its echo of the input, which may be long.
std::string reason_of(const Json::exception& error) {
    std::string reason = error.what();
    reason.erase(0, reason.find("] ") + 2);
    if (constexpr std::string_view prefix = "parse error at "; reason.starts_with(prefix)) {
        reason.erase(0, prefix.size());
    }
    return reason.substr(0, 240);
}

/// Left to itself, an ordered object copies all that it holds, deeply, each time that it grows.
void make_room(Json::object_t& members) {
    if (members.size() < members.capacity()) {
        return;
    }
    Json::object_t larger;
    larger.reserve(std::max<std::size_t>(2 * members.size(), 8));
    for (auto& [name, value] : members) {
        larger.emplace_back(name, std::move(value));
    }
    members.swap(larger);
}

/// Builds the document while checking it. The library's own callback parser rescans a list after
/// each object in it, which is quadratic in the points that a job knows.
class Builder : public nlohmann::json_sax<Json> {
public:
    explicit Builder(Json& root) : slot_(&root) {}

    bool null() override { return add(nullptr); }
    bool boolean(bool value) override { return add(value); }
    bool number_integer(std::int64_t value) override { return add(value); }
    bool number_unsigned(std::uint64_t value) override { return add(value); }
    bool number_float(double value, const std::string& /*text*/) override { return add(value); }
    bool string(std::string& value) override { return add(std::move(value)); }
    bool binary(binary_t& /*value*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
    bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }

    bool key(std::string& name) override {
        make_room(open_.back()->get_ref<Json::object_t&>());
        const auto [member, is_new] = open_.back()->emplace(name, nullptr);
        if (!is_new) {
            throw InputError("the key " + dump_json(name) + " is given twice in one object");
        }
        slot_ = &*member;
        return true;
    }

    bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                     const Json::exception& error) override {
        throw InputError(reason_of(error));
    }

private:
    bool add(Json value) {
        if (!open_.empty() && open_.back()->is_array()) {
            slot_ = &open_.back()->emplace_back();
        }
        *slot_ = std::move(value);
        return true;
    }

    bool open(Json container) {
        if (open_.size() == max_depth) {
            throw InputError("nested more than " + std::to_string(max_depth) + " levels deep");
        }
        add(std::move(container));
        open_.push_back(slot_);
        return true;
    }

    bool close() {
        open_.pop_back();
        return true;
    }

    /// Where the latest value went or, after a key, where the next one goes.
    Json* slot_;
    std::vector<Json*> open_;
};

} // namespace

Json parse_json(std::string_view text) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        throw InputError("the text is UTF-16; save it as UTF-8");
    }
    Json json;
    Builder builder(json);
    Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true,
                    /*ignore_comments=*/true);
    return json;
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

} // namespace crosstune::inline schema
