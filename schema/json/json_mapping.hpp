// Maps C++ types to JSON. A struct's field list becomes a constant table, which one encoder, one
// decoder and the OpenAPI document all read, so a new type adds data and almost no code.
// For source files only.
#pragma once

#include "schema/enum_names.hpp"
#include "schema/json/wire.hpp"
#include "schema/value.hpp"

#include <nlohmann/json_fwd.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>

// GCC and Clang support offsetof in any struct that has no virtual base.
#pragma GCC diagnostic ignored "-Winvalid-offsetof"

/// Lists all of a struct's fields, inherited ones too, after the lists of the structs that it
/// holds. Their names are the JSON keys, in this order. A field that is left out fails to compile.
#define CROSSTUNE_FIELDS(Type, ...) CROSSTUNE_FIELD_LIST(Type, false, 0, __VA_ARGS__)

/// For what people write, where an unknown key is more likely a typo than a newer release, and is
/// refused. A misspelt "dry_run" must not start the real run.
#define CROSSTUNE_STRICT_FIELDS(Type, ...) CROSSTUNE_FIELD_LIST(Type, true, 0, __VA_ARGS__)

/// `unlisted` is the number of fields that are kept out of the JSON on purpose.
#define CROSSTUNE_FIELD_LIST(Type, is_strict, unlisted, ...)                                       \
    constexpr auto fields_of(Tag<Type> /*tag*/) {                                                  \
        using Struct = Type;                                                                       \
        return field_list<Struct, is_strict, unlisted>(                                            \
            {CROSSTUNE_RESCAN(CROSSTUNE_EACH_FIELD(__VA_ARGS__))});                                \
    }

/// Makes `encode` and `decode` available for a type.
#define CROSSTUNE_WIRE(...)                                                                        \
    template std::string encode<__VA_ARGS__>(const __VA_ARGS__&, int);                             \
    template __VA_ARGS__ decode<__VA_ARGS__>(std::string_view);

// A macro cannot call itself, so each scan of the text expands one more field, up to 40.
#define CROSSTUNE_EACH_FIELD(name, ...)                                                            \
    Field{#name, offsetof(Struct, name), &mapping_of<decltype(Struct::name)>},                     \
        __VA_OPT__(CROSSTUNE_NEXT_FIELD CROSSTUNE_PARENTHESES(__VA_ARGS__))
#define CROSSTUNE_NEXT_FIELD() CROSSTUNE_EACH_FIELD
#define CROSSTUNE_PARENTHESES ()
#define CROSSTUNE_RESCAN(...) CROSSTUNE_SCAN_3(CROSSTUNE_SCAN_3(CROSSTUNE_SCAN_3(__VA_ARGS__)))
#define CROSSTUNE_SCAN_3(...) CROSSTUNE_SCAN_2(CROSSTUNE_SCAN_2(CROSSTUNE_SCAN_2(__VA_ARGS__)))
#define CROSSTUNE_SCAN_2(...) CROSSTUNE_SCAN_1(CROSSTUNE_SCAN_1(CROSSTUNE_SCAN_1(__VA_ARGS__)))
#define CROSSTUNE_SCAN_1(...) __VA_ARGS__

namespace crosstune::inline schema {

using Json = nlohmann::ordered_json;

struct Mapping;

struct Field {
    std::string_view name;
    std::size_t offset;
    const Mapping* mapping;
};

/// What one C++ type is in JSON. The `void*` of its functions points to a value of that type.
struct Mapping {
    enum class Kind : std::uint8_t {
        boolean,
        integer,
        number,
        string,
        value,
        enumeration,
        optional,
        list,
        map,
        object
    };

    Kind kind;
    /// Appends its text.
    void (*write)(const Mapping&, const void*, std::string&);
    /// Throws InputError.
    void (*read)(const Mapping&, const Json&, void*);
    /// What an optional, a list or a map holds.
    const Mapping* item = nullptr;
    /// Of an enumeration.
    std::vector<std::string> (*names)() = nullptr;
    /// Of an object.
    std::span<const Field> fields;
    bool is_strict = false;
};

/// Selects the overloads of `fields_of` and `customised` for a type.
template <class T>
struct Tag {};

/// Overload it, right after the field list, for a struct whose JSON is not just its fields.
template <class T>
constexpr Mapping customised(Tag<T> /*tag*/, Mapping usual) {
    return usual;
}

void write_fields(const Mapping& mapping, const void* object, std::string& text);
/// Absent keys keep their defaults.
void read_fields(const Mapping& mapping, const Json& json, void* object);
/// Reads the member `key`, if there is one, and names it in an error.
void read_member(const Mapping& mapping, const Json& json, std::string_view key, void* value);

std::string encode_as(const Mapping& mapping, const void* value, int indent);
void decode_as(const Mapping& mapping, std::string_view text, void* value);

namespace mapping_detail {

template <class T>
struct Scalar {
    static void write(const Mapping& mapping, const void* value, std::string& text);
    static void read(const Mapping& mapping, const Json& json, void* value);
};

void write_string(std::string_view value, std::string& text);
const std::string& read_string(const Json& json);
bool is_null(const Json& json);
void write_list(const Mapping& item, const void* first, std::size_t count, std::size_t item_bytes,
                std::string& text);
std::size_t list_size(const Json& json);
void read_list(const Mapping& item, const Json& json, void* first, std::size_t item_bytes);
/// The text so far must end with the object's brace, or with an earlier member.
void write_member(const Mapping& mapping, std::string_view key, const void* value,
                  std::string& text);
void read_map(const Mapping& item, const Json& json, void* map,
              void* (*add)(void* map, const std::string& key));

/// Initialises any field of `T`. It converts to no base of `T`, so their fields count one by one.
template <class T>
struct AnyField {
    template <class To>
        requires(!std::is_base_of_v<To, T>)
    operator To() const;
};

template <class T, std::size_t... index>
constexpr bool has_as_many_fields(std::index_sequence<index...> /*indices*/) {
    return requires { T{(static_cast<void>(index), AnyField<T>{})...}; };
}

template <class T>
constexpr Mapping mapping_for(Tag<T> tag);
template <class T>
constexpr Mapping mapping_for(Tag<std::optional<T>> tag);
template <class T>
constexpr Mapping mapping_for(Tag<std::vector<T>> tag);
template <class T>
constexpr Mapping mapping_for(Tag<std::map<std::string, T>> tag);

} // namespace mapping_detail

template <class T>
inline constexpr Mapping mapping_of = customised(Tag<T>{}, mapping_detail::mapping_for(Tag<T>{}));

template <std::size_t count>
struct FieldList {
    std::array<Field, count> fields;
    bool is_strict;
};

template <class T, bool is_strict, std::size_t unlisted, std::size_t count>
// NOLINTNEXTLINE(modernize-avoid-c-arrays): only an array's size is deduced from braces
constexpr FieldList<count> field_list(const Field (&fields)[count]) {
    static_assert(
        mapping_detail::has_as_many_fields<T>(std::make_index_sequence<count + unlisted>()) &&
            !mapping_detail::has_as_many_fields<T>(
                std::make_index_sequence<count + unlisted + 1>()),
        "the field list must name each of the struct's fields once");
    for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            if (fields[i].offset == fields[j].offset) {
                throw std::logic_error("the field list names a field twice");
            }
        }
    }
    return {std::to_array(fields), is_strict};
}

namespace mapping_detail {

template <class T>
inline constexpr auto listed_fields = fields_of(Tag<T>{});

template <class T>
constexpr Mapping mapping_for(Tag<T> /*tag*/) {
    using enum Mapping::Kind;
    if constexpr (std::is_enum_v<T>) {
        return {.kind = enumeration,
                .write =
                    [](const Mapping&, const void* from, std::string& text) {
                        write_string(to_text(*static_cast<const T*>(from)), text);
                    },
                .read = [](const Mapping&, const Json& json,
                           void* to) { *static_cast<T*>(to) = parse_enum<T>(read_string(json)); },
                .names = []() -> std::vector<std::string> { return names_of_values(T{}); }};
    } else if constexpr (std::is_aggregate_v<T>) {
        return {.kind = object,
                .write = write_fields,
                .read = read_fields,
                .fields = listed_fields<T>.fields,
                .is_strict = listed_fields<T>.is_strict};
    } else {
        static_assert(std::is_arithmetic_v<T> || std::is_same_v<T, std::string> ||
                      std::is_same_v<T, Value>);
        return {std::is_same_v<T, bool>       ? boolean
                : std::is_integral_v<T>       ? integer
                : std::is_floating_point_v<T> ? number
                : std::is_same_v<T, Value>    ? value
                                              : string,
                Scalar<T>::write, Scalar<T>::read};
    }
}

template <class T>
constexpr Mapping mapping_for(Tag<std::optional<T>> /*tag*/) {
    const auto write = [](const Mapping& mapping, const void* from, std::string& text) {
        if (const auto& held = *static_cast<const std::optional<T>*>(from)) {
            mapping.item->write(*mapping.item, &*held, text);
        } else {
            text += "null";
        }
    };
    const auto read = [](const Mapping& mapping, const Json& json, void* to) {
        auto& held = *static_cast<std::optional<T>*>(to);
        held.reset();
        if (!is_null(json)) {
            mapping.item->read(*mapping.item, json, &held.emplace());
        }
    };
    return {Mapping::Kind::optional, write, read, &mapping_of<T>};
}

template <class T>
constexpr Mapping mapping_for(Tag<std::vector<T>> /*tag*/) {
    const auto write = [](const Mapping& mapping, const void* from, std::string& text) {
        const auto& items = *static_cast<const std::vector<T>*>(from);
        write_list(*mapping.item, items.data(), items.size(), sizeof(T), text);
    };
    const auto read = [](const Mapping& mapping, const Json& json, void* to) {
        std::vector<T> items(list_size(json));
        read_list(*mapping.item, json, items.data(), sizeof(T));
        static_cast<std::vector<T>*>(to)->swap(items);
    };
    return {Mapping::Kind::list, write, read, &mapping_of<T>};
}

template <class T>
constexpr Mapping mapping_for(Tag<std::map<std::string, T>> /*tag*/) {
    using Map = std::map<std::string, T>;
    const auto write = [](const Mapping& mapping, const void* from, std::string& text) {
        text += '{';
        for (const auto& [key, item] : *static_cast<const Map*>(from)) {
            write_member(*mapping.item, key, &item, text);
        }
        text += '}';
    };
    const auto read = [](const Mapping& mapping, const Json& json, void* to) {
        static_cast<Map*>(to)->clear();
        read_map(*mapping.item, json, to, [](void* map, const std::string& key) -> void* {
            return &(*static_cast<Map*>(map))[key];
        });
    };
    return {Mapping::Kind::map, write, read, &mapping_of<T>};
}

} // namespace mapping_detail

template <class T>
std::string encode(const T& value, int indent) {
    return encode_as(mapping_of<T>, &value, indent);
}

template <class T>
T decode(std::string_view text) {
    T value;
    decode_as(mapping_of<T>, text, &value);
    return value;
}

} // namespace crosstune::inline schema
