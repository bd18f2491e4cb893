#include "schema/json/json_mapping.hpp"

#include "schema/json/json.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace crosstune::inline schema {
namespace {

void expect(bool holds, const char* what, const Json& json) {
    if (!holds) {
        throw InputError(std::string("expected ") + what + ", not " + json.type_name());
    }
}

void read_at(const Mapping& mapping, const Json& json, std::string_view key, void* value) {
    try {
        mapping.read(mapping, json, value);
    } catch (const InputError& error) {
        throw InputError(std::string(key) + ": " + error.what());
    }
}

void refuse_unknown_keys(std::span<const Field> fields, const Json& json) {
    for (const auto& [key, member] : json.get_ref<const Json::object_t&>()) {
        if (std::ranges::find(fields, key, &Field::name) == fields.end()) {
            throw InputError("unknown key \"" + key + "\" (" +
                             suggest(key, names_of(fields), "keys") + ")");
        }
    }
}

} // namespace

void write_fields(const Mapping& mapping, const void* object, std::string& text) {
    char before = '{';
    for (const Field& field : mapping.fields) {
        // A C++ name needs no escapes.
        ((text += std::exchange(before, ',')) += '"').append(field.name).append("\":");
        field.mapping->write(*field.mapping, static_cast<const std::byte*>(object) + field.offset,
                             text);
    }
    text += '}';
}

void read_fields(const Mapping& mapping, const Json& json, void* object) {
    expect(json.is_object(), "an object", json);
    for (const Field& field : mapping.fields) {
        read_member(*field.mapping, json, field.name,
                    static_cast<std::byte*>(object) + field.offset);
    }
    if (mapping.is_strict) {
        refuse_unknown_keys(mapping.fields, json);
    }
}

void read_member(const Mapping& mapping, const Json& json, std::string_view key, void* value) {
    if (const auto found = json.find(key); found != json.end()) {
        read_at(mapping, *found, key, value);
    }
}

std::string encode_as(const Mapping& mapping, const void* value, int indent) {
    // Building a document first would take most of a look-up's time.
    std::string text;
    mapping.write(mapping, value, text);
    return indent < 0 ? text : dump_json(Json::parse(text), indent);
}

void decode_as(const Mapping& mapping, std::string_view text, void* value) {
    mapping.read(mapping, parse_json(text), value);
}

namespace mapping_detail {

template <class T>
void Scalar<T>::write(const Mapping& mapping, const void* value, std::string& text) {
    const T& held = *static_cast<const T*>(value);
    if constexpr (std::is_same_v<T, Value>) {
        std::visit([&]<class Kind>(const Kind& one) { Scalar<Kind>::write(mapping, &one, text); },
                   held);
    } else if constexpr (std::is_same_v<T, std::string>) {
        write_string(held, text);
    } else if constexpr (std::is_same_v<T, bool>) {
        text += held ? "true" : "false";
    } else if (std::array<char, 64> digits{}; std::is_integral_v<T>) {
        text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), held).ptr);
    } else if (const auto real = static_cast<double>(held); std::isfinite(real)) {
        // Stored settings are found by their text, so these must be the library's digits.
        text.append(digits.data(), nlohmann::detail::to_chars(digits.begin(), digits.end(), real));
    } else {
        text += "null";
    }
}

template <class T>
void Scalar<T>::read(const Mapping& /*mapping*/, const Json& json, void* value) {
    T& result = *static_cast<T*>(value);
    if constexpr (std::is_same_v<T, Value>) {
        result = to_value(json);
    } else if constexpr (std::is_same_v<T, std::string>) {
        result = read_string(json);
    } else if constexpr (std::is_same_v<T, bool>) {
        expect(json.is_boolean(), "a boolean", json);
        result = json.get<T>();
    } else if constexpr (std::is_integral_v<T>) {
        expect(json.is_number_integer() && std::in_range<T>(std::get<std::int64_t>(to_value(json))),
               "an integer in range", json);
        result = json.get<T>();
    } else {
        expect(json.is_number(), "a number", json);
        result = json.get<T>();
    }
}

template struct Scalar<bool>;
template struct Scalar<int>;
template struct Scalar<std::int64_t>;
template struct Scalar<std::size_t>;
template struct Scalar<double>;
template struct Scalar<std::string>;
template struct Scalar<Value>;

void write_string(std::string_view value, std::string& text) {
    const auto is_plain = [](unsigned char c) {
        return c >= ' ' && c <= '~' && c != '"' && c != '\\';
    };
    if (std::ranges::all_of(value, is_plain)) {
        (text += '"').append(value) += '"';
    } else {
        text += dump_json(value);
    }
}

const std::string& read_string(const Json& json) {
    expect(json.is_string(), "a string", json);
    return json.get_ref<const std::string&>();
}

bool is_null(const Json& json) { return json.is_null(); }

void write_list(const Mapping& item, const void* first, std::size_t count, std::size_t item_bytes,
                std::string& text) {
    text += '[';
    for (std::size_t i = 0; i < count; ++i) {
        if (i > 0) {
            text += ',';
        }
        item.write(item, static_cast<const std::byte*>(first) + i * item_bytes, text);
    }
    text += ']';
}

std::size_t list_size(const Json& json) {
    expect(json.is_array(), "a list", json);
    return json.size();
}

void read_list(const Mapping& item, const Json& json, void* first, std::size_t item_bytes) {
    const auto& items = json.get_ref<const Json::array_t&>();
    for (std::size_t i = 0; i < items.size(); ++i) {
        try {
            item.read(item, items[i], static_cast<std::byte*>(first) + i * item_bytes);
        } catch (const InputError& error) {
            throw InputError("[" + std::to_string(i) + "]: " + error.what());
        }
    }
}

void write_member(const Mapping& mapping, std::string_view key, const void* value,
                  std::string& text) {
    if (text.back() != '{') {
        text += ',';
    }
    write_string(key, text);
    mapping.write(mapping, value, text += ':');
}

void read_map(const Mapping& item, const Json& json, void* map,
              void* (*add)(void* map, const std::string& key)) {
    expect(json.is_object(), "an object", json);
    for (const auto& [key, member] : json.get_ref<const Json::object_t&>()) {
        read_at(item, member, key, add(map, key));
    }
}

} // namespace mapping_detail
} // namespace crosstune::inline schema
