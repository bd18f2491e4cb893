// Maps structs to and from JSON, given a list of their fields. For source files only.
#pragma once

#include "schema/json/json.hpp"
#include "schema/enum_names.hpp"
#include "schema/json/wire.hpp"

#include <utility>

#define CROSSTUNE_VISIT_FIELD(field) visit(#field, value.field);

/// Lists a struct's fields. Their names are the JSON keys.
#define CROSSTUNE_FIELDS(Type, ...)                                                                \
    template <class Self, class Visit>                                                             \
    void visit_fields(const Type* /*tag*/, Self& value, Visit visit) {                             \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CROSSTUNE_VISIT_FIELD, __VA_ARGS__))              \
    }

/// Makes `encode` and `decode` available for a type.
#define CROSSTUNE_WIRE(...)                                                                        \
    template std::string encode<__VA_ARGS__>(const __VA_ARGS__&, int);                             \
    template __VA_ARGS__ decode<__VA_ARGS__>(std::string_view);

namespace crosstune {

/// Specialise it for a type whose JSON is not just its fields.
template <class T>
struct Mapping {
    static Json write(const T& value);
    static T read(const Json& json);
};

namespace detail {

[[noreturn]] inline void expected(const char* what, const Json& json) {
    throw InputError(std::string("expected ") + what + ", not " + json.type_name());
}

template <class T>
T read_at(const Json& json, const std::string& place) {
    try {
        return Mapping<T>::read(json);
    } catch (const InputError& error) {
        throw InputError(place + ": " + error.what());
    }
}

template <class T>
T read_fields(const Json& json) {
    if (!json.is_object()) {
        expected("an object", json);
    }
    T value;
    visit_fields(&value, value, [&json]<class Field>(const char* name, Field& field) {
        if (const auto found = json.find(name); found != json.end()) {
            field = read_at<Field>(*found, name);
        }
    });
    return value;
}

/// For what people write, where an unknown key is more likely a typo than a newer release.
template <class T>
T read_known_fields(const Json& json) {
    T value = read_fields<T>(json);
    std::vector<std::string> names;
    visit_fields(&value, value,
                 [&names](const char* name, const auto&) { names.emplace_back(name); });
    for (auto item = json.begin(); item != json.end(); ++item) {
        if (!contains(names, item.key())) {
            throw InputError("unknown key \"" + item.key() + "\" (" +
                             suggest(item.key(), names, "keys") + ")");
        }
    }
    return value;
}

/// An ordered object copies all that it holds, deeply, each time that it grows.
inline Json object_for(std::size_t members) {
    Json json = Json::object();
    json.get_ref<Json::object_t&>().reserve(members);
    return json;
}

template <class T>
Json write_fields(const T& value) {
    std::size_t fields = 0;
    visit_fields(&value, value, [&fields](const char*, const auto&) { ++fields; });
    Json json = object_for(fields);
    visit_fields(&value, value, [&json]<class Field>(const char* name, const Field& field) {
        json.get_ref<Json::object_t&>().emplace_back(name, Mapping<Field>::write(field));
    });
    return json;
}

} // namespace detail

template <class T>
Json Mapping<T>::write(const T& value) {
    if constexpr (std::is_enum_v<T>) {
        return to_text(value);
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
        return value;
    } else if constexpr (std::is_same_v<T, Value>) {
        return std::visit([](const auto& held) { return Json(held); }, value);
    } else {
        return detail::write_fields(value);
    }
}

template <class T>
T Mapping<T>::read(const Json& json) {
    if constexpr (std::is_enum_v<T>) {
        return parse_enum<T>(Mapping<std::string>::read(json));
    } else if constexpr (std::is_same_v<T, bool>) {
        return json.is_boolean() ? json.get<bool>() : (detail::expected("a boolean", json), false);
    } else if constexpr (std::is_integral_v<T>) {
        if (!json.is_number_integer() ||
            !std::in_range<T>(std::get<std::int64_t>(to_value(json)))) {
            detail::expected("an integer in range", json);
        }
        return json.get<T>();
    } else if constexpr (std::is_floating_point_v<T>) {
        return json.is_number() ? json.get<T>() : (detail::expected("a number", json), T{});
    } else if constexpr (std::is_same_v<T, std::string>) {
        return json.is_string() ? json.get<T>() : (detail::expected("a string", json), T{});
    } else if constexpr (std::is_same_v<T, Value>) {
        return to_value(json);
    } else {
        return detail::read_fields<T>(json);
    }
}

template <class T>
struct Mapping<std::optional<T>> {
    static Json write(const std::optional<T>& value) {
        return value ? Mapping<T>::write(*value) : Json();
    }
    static std::optional<T> read(const Json& json) {
        return json.is_null() ? std::nullopt : std::optional<T>(Mapping<T>::read(json));
    }
};

template <class T>
struct Mapping<std::vector<T>> {
    static Json write(const std::vector<T>& items) {
        Json json = Json::array();
        for (const T& item : items) {
            json.push_back(Mapping<T>::write(item));
        }
        return json;
    }
    static std::vector<T> read(const Json& json) {
        if (!json.is_array()) {
            detail::expected("a list", json);
        }
        std::vector<T> items;
        for (const Json& item : json) {
            items.push_back(detail::read_at<T>(item, "[" + std::to_string(items.size()) + "]"));
        }
        return items;
    }
};

template <class T>
struct Mapping<std::map<std::string, T>> {
    static Json write(const std::map<std::string, T>& items) {
        Json json = detail::object_for(items.size());
        for (const auto& [key, item] : items) {
            json.get_ref<Json::object_t&>().emplace_back(key, Mapping<T>::write(item));
        }
        return json;
    }
    static std::map<std::string, T> read(const Json& json) {
        if (!json.is_object()) {
            detail::expected("an object", json);
        }
        std::map<std::string, T> items;
        for (auto item = json.begin(); item != json.end(); ++item) {
            items.emplace(item.key(), detail::read_at<T>(item.value(), item.key()));
        }
        return items;
    }
};

template <class T>
std::string encode(const T& value, int indent) {
    return dump_json(Mapping<T>::write(value), indent);
}

template <class T>
T decode(std::string_view text) {
    return Mapping<T>::read(parse_json(text));
}

} // namespace crosstune
