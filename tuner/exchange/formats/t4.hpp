// What the reader and the writer of T4 results agree on.
#pragma once

#include "tuner/exchange/exchange.hpp"

#include <array>

namespace crosstune::exchange {

/// T4's `invalidity`, in the order of Status.
constexpr std::array<std::string_view, 6> t4_invalidities{"correct", "compile", "constraints",
                                                          "runtime", "timeout", "correctness"};

/// The key, in each result, for what T4 has no place for or would round.
constexpr std::string_view t4_extension = "crosstune";

std::unique_ptr<ResultWriter> make_t4_writer(const std::vector<std::string>& parameter_names,
                                             ByteSink out);

} // namespace crosstune::exchange
