// Splitting and joining text, and the wording that messages share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosstune::inline system {

std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");
/// `a, b or c`, with the conjunction `or`.
std::string join_last(std::vector<std::string> parts, std::string_view conjunction);
std::vector<std::string> split(std::string_view text, char separator);
std::string trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
bool contains_any(std::string_view text, std::initializer_list<std::string_view> phrases);

/// The whole text, spaces aside, must be the number.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

bool is_identifier(std::string_view text);

/// `did you mean "x"?` if a choice is close to `given`; otherwise `PLURAL are a, b`.
std::string suggest(std::string_view given, const std::vector<std::string>& choices,
                    std::string_view plural);

/// `1.5 GiB`
std::string bytes_text(double bytes);

/// `12.3 ms`
std::string time_text(double time_ns);

template <class Map>
std::vector<std::string> keys_of(const Map& map) {
    std::vector<std::string> keys;
    keys.reserve(map.size());
    for (const auto& entry : map) {
        keys.emplace_back(entry.first);
    }
    return keys;
}

template <class Items>
std::vector<std::string> names_of(const Items& items) {
    std::vector<std::string> names;
    names.reserve(items.size());
    for (const auto& item : items) {
        names.emplace_back(item.name);
    }
    return names;
}

template <class Items, class Item>
bool contains(const Items& items, const Item& wanted) {
    for (const auto& item : items) {
        if (item == wanted) {
            return true;
        }
    }
    return false;
}

} // namespace crosstune::inline system
