// What a results file may hold. docs/importing.md states the same figures.
#pragma once

#include <cstddef>
#include <cstdint>

namespace crosstune::exchange {

constexpr std::uint64_t max_unpacked_bytes = std::uint64_t{16} << 30;

/// Real results pack some 5 to 30 times, and a run of one byte about 1000 times.
constexpr std::uint64_t max_expansion = 200;
constexpr std::uint64_t any_expansion_below_bytes = 16 << 20;

/// One row, one line, or all that a JSON file holds outside its rows.
constexpr std::size_t max_entry_bytes = 4 << 20;

constexpr int max_nesting = 64;
constexpr std::size_t max_header_keys = 1024;
constexpr std::size_t max_parameters = 1024;

} // namespace crosstune::exchange
